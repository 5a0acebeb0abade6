import ctypes

library = ctypes.CDLL("libc.so.6")
