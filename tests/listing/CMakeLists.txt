cukload_add_test(listing)
