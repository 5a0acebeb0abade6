from pulumi import dynamic


class Tickets(dynamic.ResourceProvider):
    def create(self, props):
        return dynamic.CreateResult("1", {})


class Ticket(dynamic.Resource):
    pass


Ticket(Tickets(), "ticket", {})
