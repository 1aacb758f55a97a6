"""An author makes an order form with items and stock, two people order, and staff see the totals."""

from playwright.sync_api import expect

from tests.browser.test_admin import field, log_in, press, stored
from tests.browser.test_limits import choose, say


def test_from_the_editor_to_the_totals_on_the_board(server, new_page):
    page = log_in(new_page("en"))
    page.get_by_role("link", name="Make a form").click()
    page.get_by_label("From a list").fill("Dishes (Soup/Wrap/Salad)")
    press(page, "Suggest a form")
    page.get_by_label("Title", exact=True).fill("Lunch")
    dishes = field(page, 1)
    dishes.locator("summary").first.click()
    expect(dishes.get_by_label("Each item has")).to_be_hidden()
    dishes.get_by_label("Kind of answer").select_option("items")
    expect(dishes.get_by_label("Each item has")).to_be_visible()
    dishes.get_by_label("Highest or latest").fill("10")
    page.get_by_text("Rules and limits: bookings").click()
    press(page, "Add a limit")
    stock = page.locator("[data-list=limits] > li").last
    choose(stock, Kind_of_limit="Limited places")
    expect(stock.get_by_label("Each request takes")).to_be_visible()
    choose(stock, For_the_same_1="Dishes")
    expect(stock.get_by_text("has a stock of")).to_be_visible()
    expect(stock.get_by_text("places, and a request takes")).to_have_count(0)
    expect(stock.get_by_label("Each request takes")).to_be_hidden()
    stock.get_by_label("Each item has its own stock").check()
    stock.get_by_label("Wrap", exact=True).fill("3")
    press(page, "Save")
    expect(page.get_by_text("is saved")).to_be_visible()
    saved = stored(server, "lunch")
    assert (saved["fields"][0]["type"], saved["fields"][0]["max"], saved["limits"][0]["max"]) == (
        "items",
        "10",
        {"Wrap": 3},
    )

    first, second = new_page("en"), new_page("en")
    for each in (first, second):
        each.goto("/chat/lunch/")
    expect(say(first, "a soup and two wraps")).to_contain_text("Soup × 1, Wrap × 2")
    say(first, "yes")
    expect(say(second, "2 wraps and 4 soups")).to_contain_text("Wrap: only 1 left")
    expect(say(second, "one then")).to_contain_text("Soup × 4, Wrap × 1")
    say(second, "yes")

    page.goto("/desk/forms/lunch/")
    expect(page.locator("#totals li")).to_have_text(["Soup 5", "Wrap 3"])
    say(first, "cancel this ticket")
    expect(page.locator("#totals li")).to_have_text(["Soup 4", "Wrap 1"])
