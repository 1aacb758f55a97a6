"""Named lists, such as a roster or a price list, whose columns give a form its options and fill its fields."""
