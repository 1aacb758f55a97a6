"""An author sets rules and limits as sentences, and the second user meets them."""

from playwright.sync_api import expect

from tests.browser.test_admin import field, log_in, press, stored


def choose(within, **picks):
    for label, text in picks.items():
        within.get_by_role("combobox", name=label.replace("_", " "), exact=True).select_option(label=text)


def say(page, *texts):
    for text in texts:
        answered = page.locator("#thread .bubble:not(.user)").count()
        page.locator("#text").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("#thread .bubble:not(.user)")).to_have_count(answered + 1)
    return page.locator("#thread .bubble").last


def test_a_limit_set_in_the_editor_stops_the_second_user(server, new_page):
    page = log_in(new_page("en"))
    page.get_by_role("link", name="Make a form").click()
    page.get_by_label("From a list").fill("Date\nStart time\nEnd time\nCourt (East/West)\nHours")
    press(page, "Suggest a form")
    page.get_by_label("Title", exact=True).fill("Tennis")
    press(page, "Add this rule")
    expect(page.get_by_role("button", name="Add this rule")).to_be_hidden()
    press(page, "Add a limit")
    overlap = page.locator("[data-list=limits] > li").last
    choose(overlap, For_the_same_1="Court", For_the_same_2="Date", Start="Start time", End="End time")
    press(page, "Add a limit")
    places = page.locator("[data-list=limits] > li").last
    choose(places, Kind_of_limit="Limited places", For_the_same_1="Court")
    places.get_by_label("Each option has its own number").check()
    places.get_by_label("West", exact=True).fill("20")
    hours = field(page, 5)
    hours.locator("summary").first.click()
    hours.get_by_text("More settings").click()
    hours.get_by_label("Never ask, but compute").select_option(label="the hours")
    choose(hours, Computed_from_1="Start time", Computed_from_2="End time")

    preview = page.locator("#preview")
    for text in ("tomorrow from 2pm to 4pm, East", "yes"):
        preview.get_by_label("Your message").fill(text)
        preview.get_by_role("button", name="Send").click()
    press(page, "Ask for the same again")
    expect(preview.locator(".ed-user")).to_have_count(3)
    expect(preview.locator(".ed-bot").last).to_contain_text("West")
    press(page, "Save")
    expect(page.get_by_text("is saved")).to_be_visible()
    saved = stored(server, "tennis")
    assert saved["rules"] == [{"field": "end_time", "op": ">", "other": "start_time"}]
    assert saved["limits"] == [
        {"type": "overlap", "same": ["court", "date"], "from": "start_time", "to": "end_time"},
        {"type": "capacity", "same": ["court"], "max": {"West": 20}},
    ]

    first, second = new_page("en"), new_page("en")
    for user in (first, second):
        user.goto("/chat/tennis/")
    expect(say(first, "tomorrow from 2pm to 4pm, East")).to_contain_text("Hours")
    say(first, "yes")
    expect(say(second, "tomorrow from 3pm to 5pm, East")).to_contain_text("West")
    expect(second.locator("#ticket-fold")).not_to_contain_text("East")
    say(second, "West", "yes")
    expect(second.locator("#ticket-summary .state")).to_have_text("submitted")
