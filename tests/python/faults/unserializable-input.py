import datetime

import pulumi

record = pulumi.Stash("record", input={"since": datetime.date(2027, 1, 1)})
pulumi.Stash("copy", input=record.output)
