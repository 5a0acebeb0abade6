# case: {"options": {"limits": {"cpu": "5s"}}}
def wait_until_ready(state):
    while not state["ready"]: pass  # fmt: skip


wait_until_ready({"ready": False})
