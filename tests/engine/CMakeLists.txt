cukload_add_test(engine)
