"""What the channel stores beside the five values in the form's definition."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.channels.connections.models import Serves
from conversations.models import Conversation
from slots.models import Form


class Setting(models.Model):
    """A form's further choices. A form without a row has the defaults."""

    class Handoff(models.TextChoices):
        DESK = "desk", _("Our desk: staff answer in Slotsheet, and the customer reads it in WeChat")
        AGENTS = "agents", _("WeCom's own agents: the bot says goodbye, queues the customer and stays silent")

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="wecom_setting")
    handoff = models.CharField(max_length=10, choices=Handoff, default=Handoff.DESK)
    serves = models.CharField(max_length=10, choices=Serves, blank=True)  # besides its own form; empty for no other
    forms = models.ManyToManyField(Form, related_name="wecom_hosts")

    def __str__(self) -> str:
        return f"WeCom setting of form {self.pk}"


class Entrance(models.Model):
    """That the user last reached this conversation through another form's app, which therefore answers them."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="wecom_entrance")
    host = models.ForeignKey(Form, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"entrance of conversation {self.pk}"


class Account(models.Model):
    """A 微信客服 account, and how far its messages have been read."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="wecom_accounts", db_index=False)
    corp_id = models.CharField(max_length=200)
    open_kfid = models.CharField(max_length=200)
    since = models.DateTimeField()  # anything older was sent before the connection
    cursor = models.CharField(max_length=200, blank=True)
    token = models.CharField(max_length=200, blank=True)  # of the last callback; it lifts the rate limit
    called_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True)  # of the next pull; empty when there is nothing to fetch
    trouble = models.IntegerField(null=True)  # the error code of the last pull

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "corp_id", "open_kfid"], name="one_cursor_an_account")]

    def __str__(self) -> str:
        return self.open_kfid


class Customer(models.Model):
    """A customer has one row for each form. WeChat counts by the person, so those behind one app are kept alike."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="+")
    open_kfid = models.CharField(max_length=200)  # the account that they last wrote to
    message_id = models.CharField(max_length=200)  # of their last message
    wrote_at = models.DateTimeField()
    replies = models.PositiveSmallIntegerField(default=0)  # since then
    with_agents = models.BooleanField(default=False)  # as far as we know, WeCom's own agents have the session

    def __str__(self) -> str:
        return f"customer of conversation {self.pk}"
