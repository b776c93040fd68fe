cukload_add_test(programs)
