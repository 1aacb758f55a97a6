"""A bot made of Feishu's own SDK, which echoes what it gets. Run with the fake's address and the app's two keys."""

import json
import sys

import lark_oapi as lark
from lark_oapi.api.im import v1 as im

address, app_id, secret = sys.argv[1:]
client = lark.Client.builder().app_id(app_id).app_secret(secret).domain(address).build()


def send(member, text, key):
    body = im.CreateMessageRequestBody.builder().receive_id(member).msg_type("text").uuid(key)
    request = im.CreateMessageRequest.builder().receive_id_type("user_id")
    return client.im.v1.message.create(request.request_body(body.content(json.dumps({"text": text})).build()).build())


def on_message(data):
    message, member = data.event.message, data.event.sender.sender_id.user_id
    content = json.loads(message.content)
    if message.message_type == "image":
        request = im.GetMessageResourceRequest.builder().message_id(message.message_id).type("image")
        picture = client.im.v1.message_resource.get(request.file_key(content["image_key"]).build())
        send(member, picture.file.read().decode(), message.message_id)
    elif message.chat_type == "group":
        mention = message.mentions[0]
        text = json.dumps({"text": f"{mention.key} is {mention.id.open_id}"})
        body = im.ReplyMessageRequestBody.builder().msg_type("text").content(text).build()
        request = im.ReplyMessageRequest.builder().message_id(message.message_id).request_body(body)
        client.im.v1.message.reply(request.build())
    elif content["text"] == "raise":
        raise RuntimeError
    elif content["text"] == "write to a stranger":
        send(member, str(send("stranger", "hello", "stranger").code), message.message_id)
    else:
        send(member, content["text"], message.message_id)


def on_press(data):
    send(data.event.operator.user_id, f"{data.event.action.value} on {data.event.context.open_message_id}", "press")


handlers = lark.EventDispatcherHandler.builder("", "").register_p2_im_message_receive_v1(on_message)
handlers.register_p2_card_action_trigger(on_press)
lark.ws.Client(app_id, secret, event_handler=handlers.build(), domain=address, auto_reconnect=False).start()
