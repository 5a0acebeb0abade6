def handle(event, _context):
    return {"resized": len(event["Records"])}
