"""Names of illnesses that no list has, known by how they are built: 带状疱疹, 宫颈糜烂, 月经不调, "tonsillitis"."""

from collections.abc import Iterable, Iterator

from slots.denylist.matching import back_over, rule

_LONGEST = 5  # unknown characters of a Chinese name before the part that gives it away
# Nearly every character with the radical 疒 names a disease. These are the everyday ones.
_SICK = "(?![疗疯瘦疼痛疲痕痴瘾疫疾瘪疙瘩痞癖疚痒疵疤瘠瘸瘫病症痘痰痣瘤瘴瘟癫痹癞疮痪瘁痊])[疒-癵]"
_CHINESE = rf"""
(?: (?P<ending> {_SICK} | 氏?综合[征症] | 氏[病症]
      | (?<=[一-鿿a-z]) (?<!{{not_before_ending}}) [病症瘤疮痘肿] (?!{{not_after_ending}}) )
  | {{clinical_words}}
  | (?: {{organs}} | {{body_letters}} | {{courses}} ) (?:(?!{{before_names}})[一-鿿]){{0,3}}? 炎 (?![热炎夏])
  | {{organs}} 部? (?:功能)? {{degrees}}? {{states}}
  | (?: {{body_letters}} [虚胀痒] | [气体血阴阳]虚 | [口狐腋脚]臭 ) (?!{{not_after_state}})
  | {{poisons}} 中毒 | {{allergens}} 过敏 | 缺 {{nutrients}}
) (?: {_SICK} | [病症瘤疮痘](?![假毒]) ){{0,3}}
"""
_LATIN = r"""(?<![a-z]) (?!{not_latin_illnesses}) [a-z]{3,24}+ (?:
      (?<=itis) | (?<=emia) | (?<=osis) | (?<=algia) | (?<=ectomy) | (?<=opathy) | (?<=plegia) | (?<=iasis)
    | (?<=[a-z]{4}oma) | (?<=rrhea) | (?<=rrhoea) | (?<=rrhage) | (?<=penia) | (?<=[a-z]{4}uria) | (?<=plasia)
    | (?<=cardia) | (?<=lepsy) | (?<=pnea) | (?<=phagia) | (?<=ostomy) | (?<=plasty)
    | (?<=formin) | (?<=statin) | (?<=oxetine) | (?<=azepam) )
  | (?<![a-z]) (?!{owners}) [a-z-]{3,20}+ (?: 's? \ (?:disease|syndrome) | (?:'s)? \ (?:palsy|dystrophy) )
"""
_DESCRIBERS = ("organs", "body_parts", "body_letters", "courses", "describers")
_LEADS = ("owners", "moments", "having", "diagnosis_cues", "before_names")


def find(text: str, known: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """`known` are the names that lists have. They too are given again, with what describes them: 急性 + 肺炎."""
    yield from (found.span() for found in rule(_LATIN).finditer(text))
    if text.isascii():
        return
    covered: set[int] = set()
    for start, end in known:
        covered.update(range(start, end))
        yield _described(text, start), end
    for found in rule(_CHINESE).finditer(text):
        if found.start() not in covered or found.end() - 1 not in covered:
            yield (_name_before if found["ending"] else _described)(text, found.start()), found.end()


def _described(text: str, start: int) -> int:
    return back_over(text, start, *_DESCRIBERS)


def _name_before(text: str, ending: int) -> int:
    """Where the name with this ending begins: at the parts that we know, or else after the last word of no name."""
    if (at := _described(text, ending)) < ending:
        return at
    while (
        ending - at < _LONGEST and "一" <= text[at - 1 : at] <= "鿿" and back_over(text, at, *_LEADS, once=True) == at
    ):
        at -= 1
    return at
