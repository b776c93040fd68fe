cukload_add_test(occupancy)
