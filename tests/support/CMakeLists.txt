cukload_add_test(support)
