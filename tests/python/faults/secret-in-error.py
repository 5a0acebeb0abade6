# case: {"secrets": {"password": "correct-horse"}}
import pulumi


def log_in(password):
    raise ConnectionError(f"the server refused {password}")


pulumi.Config().require_secret("password").apply(log_in)
