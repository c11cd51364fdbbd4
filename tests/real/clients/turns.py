"""A fake model's turns, as the streams of events that the providers send."""

import json

NO_USAGE = {"input_tokens": 1, "output_tokens": 1}


def anthropic_events(request, calls, usage=NO_USAGE):
    """Each call is its id, the tool's name and its arguments. Without calls, the model says that it is done."""
    message_id = f"message_{len(request['messages'])}"
    message = {"id": message_id, "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message}
    blocks = [
        ({"type": "tool_use", "id": call_id, "name": name, "input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(arguments)})
        for call_id, name, arguments in calls
    ]
    for index, (block, delta) in enumerate(blocks or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def send_events(handler, events):
    handler.send_response(200)
    handler.send_header("Content-Type", "text/event-stream")
    handler.end_headers()
    for event in events:
        name = f"event: {event['type']}\n" if "type" in event else ""
        handler.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
