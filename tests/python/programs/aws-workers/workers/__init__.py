from .queue_worker import QueueWorker, WorkerArgs

__all__ = ["QueueWorker", "WorkerArgs"]
