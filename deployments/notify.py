"""Sends a message when a run fails, a model is held back or predictions drift.

    WEBHOOK_URL=https://hooks.slack.com/services/... python deployments/notify.py

It uses the configured Prefect API, and may be run again to change the address.
"""

import os

from prefect.automations import Automation
from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.events.actions import SendNotification
from prefect.events.schemas.automations import EventTrigger
from prefect.exceptions import ObjectNotFound

NAME = "wec-alerts"

block = CustomWebhookNotificationBlock(
    name=NAME,
    url="{{url}}",
    json_data={"text": "{{subject}}: {{body}}"},
    secrets={"url": os.environ["WEBHOOK_URL"]},
).save(NAME, overwrite=True)
try:
    Automation.read(name=NAME)
except ValueError, ObjectNotFound:
    Automation(
        name=NAME,
        trigger=EventTrigger(expect={"wec.run.failed", "wec.model.held", "wec.data.drifted"}),
        actions=[
            SendNotification(
                block_document_id=block,
                subject="{{ event.event }} ({{ event.resource.name }})",
                body="{{ event.payload.message }}",
            )
        ],
    ).create()
