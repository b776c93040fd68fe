cukload_add_test(host)
