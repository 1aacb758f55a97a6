import pytest

from slots.words import WordFiles


@pytest.fixture
def words(tmp_path):
    (tmp_path / "zh.toml").write_text('owners = "我, 我妈"\n[ideas]\nprice = "多少钱?"', "utf-8")
    english = "owners = '''\nmy, my mother\nno.\n'''\nasks = '(?:can|could) you, {owners} wish, may'"
    (tmp_path / "en.toml").write_text(english, "utf-8")
    return WordFiles(tmp_path)


def test_an_entry_lists_the_items_of_every_file(words):
    assert words.items("owners") == ["my", "my mother", "no.", "我", "我妈"]
    assert (words.names(), words.names("ideas")) == (["owners", "asks"], ["ideas.price"])


def test_the_longest_plain_item_matches_and_only_as_a_whole_word(words):
    assert words.pattern("owners").findall("我妈 my-mother myth army now no.") == ["我妈", "my-mother", "no."]


def test_expressions_refer_to_entries_and_match_whole_words_too(words):
    assert words.pattern("asks").findall("scan you, could you, maybe my wish") == ["could you", "my wish"]


def test_a_rule_is_verbose_but_the_items_in_it_keep_their_spaces(words):
    assert words.rule(r"{asks} \ {ideas.price} {1,2}").fullmatch("can you 多少多少钱")


def test_an_unknown_entry_is_an_error(words):
    with pytest.raises(KeyError, match="owner"):
        words.rule("{owner}")
