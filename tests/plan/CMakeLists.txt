cukload_add_test(plan cukload_cli)
