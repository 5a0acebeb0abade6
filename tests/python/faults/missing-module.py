import left_padding

padded = left_padding.pad("x")
