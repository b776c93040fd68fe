cukload_add_test(plan cukload_plan)
