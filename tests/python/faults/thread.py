from concurrent.futures import ThreadPoolExecutor

with ThreadPoolExecutor() as pool:
    sizes = list(pool.map(len, ["north", "south"]))
