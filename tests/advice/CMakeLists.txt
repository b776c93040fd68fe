cukload_add_test(advice)
