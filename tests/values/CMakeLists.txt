cukload_add_test(values cukload_job)
