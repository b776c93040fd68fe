cukload_add_test(compile)
