cukload_add_test(launches)
