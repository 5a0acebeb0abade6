def greet(request):
    return f"Hello, {request.args['name']}"
