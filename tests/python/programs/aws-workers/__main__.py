"""Components from a package of the project's own, with archives of each kind."""

import pulumi
from workers import QueueWorker, WorkerArgs

images = QueueWorker("images", WorkerArgs(pulumi.FileArchive("./handlers")))
bundle = pulumi.AssetArchive({"resize.py": pulumi.FileAsset("handlers/resize.py"), "VERSION": pulumi.StringAsset("2")})
arguments = WorkerArgs(bundle, retries=5, variables={"UPSTREAM": images.queue.url})
thumbnails = QueueWorker("thumbnails", arguments, pulumi.ResourceOptions(depends_on=[images]))

pulumi.export("queues", {"images": images.queue.url, "thumbnails": thumbnails.queue.url})
pulumi.export("worker", thumbnails)
