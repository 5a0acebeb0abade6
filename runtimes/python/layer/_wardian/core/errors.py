"""The exceptions for what the sandbox does not have."""


class SandboxError(Exception):
    """Its report has its own text and help, even if a library has wrapped it in another exception."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.help = help


class UnsupportedError(SandboxError, RuntimeError):
    def __init__(self, what: str, help: str) -> None:
        super().__init__(f"{what} is not available in the sandbox", help)


class NativeCodeError(SandboxError, ImportError):
    """It is an `ImportError`, so that a package with a fallback in Python takes that."""

    def __init__(self, module: str) -> None:
        package = module.partition(".")[0]
        message = f"the package `{package}` has native code, `{module}`, which cannot run in the sandbox"
        help = "use a package that is all Python, or move that work to a provider or to a granted command"
        super().__init__(message, help)
        self.name = module
