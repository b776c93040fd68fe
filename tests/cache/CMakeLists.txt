cukload_add_test(cache)
