"""A robot made of DingTalk's own SDK, which echoes what it gets. Run with the fake's address and the app's two keys."""

import os
import sys

import requests

address, client_id, secret = sys.argv[1:]
os.environ["DINGTALK_OPENAPI_ENDPOINT"] = address  # the SDK reads it as it is imported

import dingtalk_stream as sdk  # noqa: E402


class Client(sdk.DingTalkStreamClient):
    def get_host_ip(self):
        """The SDK's own opens a socket towards a public address."""
        return "127.0.0.1"


class Echo(sdk.ChatbotHandler):
    async def process(self, callback):
        message = sdk.ChatbotMessage.from_dict(callback.data)
        pictures = [requests.get(self.get_image_download_url(code)).text for code in message.get_image_list() or []]
        words = [message.sender_staff_id, message.conversation_type, *(message.get_text_list() or []), *pictures]
        self.reply_text("|".join(words), message)
        return sdk.AckMessage.STATUS_OK, "OK"


assert Client.OPEN_CONNECTION_API.startswith(address)
client = Client(sdk.Credential(client_id, secret))
client.register_callback_handler(sdk.ChatbotMessage.TOPIC, Echo())
client.start_forever()
