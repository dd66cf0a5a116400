"""From members' out-of-fold supports to one weighted decision."""
