"""Adding a webhook."""

from django import forms

from parity.models.webhooks import MAX_URL_LENGTH


class WebhookForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="Such as the channel that it posts to.")
    url = forms.CharField(
        label="URL",
        max_length=MAX_URL_LENGTH,
        help_text="A Slack incoming webhook, or your own. Only its host is shown again.",
        widget=forms.URLInput(attrs={"autocomplete": "off", "placeholder": "https://"}),
    )
    nightlies = forms.BooleanField(label="Send for nightlies too", required=False, initial=True)
