"""What people do on several pages."""

from playwright.sync_api import expect

from tests.server import PASSWORD


def log_in(page, name="admin", password=PASSWORD, then="/admin/"):
    page.goto(f"/admin/login/?next={then}")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(lambda url: "/login/" not in url)


def say(page, text):
    """Sends a message on the chat page, and waits for its turn."""
    before = page.locator("#thread .bubble.user").count()
    page.locator("#text").fill(text)
    page.locator("#text").press("Enter")
    expect(page.locator("#thread .bubble.user")).to_have_count(before + 1)
    expect(page.locator(".bubble.waiting")).to_have_count(0)
