cukload_add_test(source)
