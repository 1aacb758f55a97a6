"""Values in sentences. Each line is a message, `=>`, and what is found in it. Now is Wednesday 4 March 2026, 10:00.

A number is written `value/unit`, money has `¤` before it, a bare time `?` after it, and an impossible value is `!kind`.
"""

import pytest

from slots.values import find_values
from tests.support import NOW

NUMBERS = """
两万五 => 25000
1.5w => 15000
8K左右 => 8000
1w5 => 15000
一百五 => 150
一百零五 => 105
三百二十万 => 3200000
一亿两千万 => 120000000
一点五万 => 15000
三点五 => 3.5
二点五小时 => 2.5/小时
壹佰圆 => ¤100/圆
我们俩 => 2
仨人 => 3/人
借半天 => 0.5/天
两个半小时 => 2.5/小时
一个半钟头 => 1.5/钟头
一小时三十分钟 => 1.5/小时
一年半 => 1.5/年
１０個人 => 10/人
要两把 => 2/把
改成三吧 => 3
三块五 => ¤3.5/块
十块零五分 => ¤10.05/块
五毛 => ¤0.5/毛
100块3个人 => ¤100/块; 3/人
预算两万3个人 => 20000; 3/人
1万 5个人 => 10000; 5/人
3到5万元 => ¤30000/元; ¤50000/元
50-100元 => ¤50/元; ¤100/元
￥1,200.50 => ¤1200.5/¥
零下5度 => -5/度
-3 => -3
百分之二十 => 20/%
5千克 => 5/千克
第三章 => 3/章
3号柜 => 3/号
一周三天 => 1/周; 3/天
十分钟 => 10/分钟
每题十分 => 10/分
1,2,3 => 1; 2; 3
人均100，10个人 => 100; 10/人
a table for six people => 6/people
two-bedroom, 2 baths => 2/bedroom; 2/baths
two more guests => 2/guests
6 of us => 6
one of us => 1
just one => 1
one thousand three hundred and twenty bucks => ¤1320/bucks
twelve hundred => 1200
between one hundred and two hundred => 100; 200
two million, three hundred thousand => 2300000
two point five => 2.5
two and a half hours => 2.5/hours
an hour and a half => 1.5/hour
half an hour => 0.5/hour
a couple of days => 2/days
half a dozen => 6
5 grand => 5000
$5m => ¤5000000/$
$20 for 3 => ¤20/$; 3
ten dollars and fifty cents => ¤10.5/dollars
99 cents => ¤0.99/cents
the 3rd floor => 3/floor
3 to 5 people => 3/people; 5/people
半打 => 6/个
廿五 => 25
1美元50美分 => ¤1.5/美元
20新加坡元 => ¤20/新加坡元
$4 and 50 cents => ¤4.5/$
half a dollar => ¤0.5/dollar
1 000 000 => 1000000
1 1/2 hours => 1.5/hours
十点五万 => 105000
两万半 => 25000
两块半 => ¤2.5/块
一个亿 => 100000000
一个月半 => 1.5/月
1h30m => 1.5/h
一百二十点五万元 => ¤1205000/元
10点5万 => 105000
三十六点五度 => 36.5/度
1 hour 30 minutes => 1.5/hour
美金5万 => ¤50000/美金
500元（港币） => ¤500/港币
1.5-2.5 => 1.5; 2.5
4.5-4.8分 => 4.5/分; 4.8/分
1400-1500 => 1400; 1500
change it from 10 to 2 => 10; 2
"""
LOOK_ALIKES = """
等一下
十分感谢
便宜一点
晚一点吧
有一点贵
一起去
一体机
万一不行
千万别忘了
第一张卡
第二个
三四个人
十几个
几十块
张三
李四说的
四川菜
五花肉
有两点建议
一时想不起来
以后天天来
someone
one moment
that one
one of them
the first one
my second option
twice a week
I sat in the sun
open 24/7
may I ask
Christmas party
T14
M720
PO-2026-17
192.168.1.1
0012
"""
DATES = """
大后天 => 2026-03-07
周一 => 2026-03-09
周三 => 2026-03-04
这周一 => 2026-03-02
下下周一 => 2026-03-16
下个礼拜天 => 2026-03-15
查一下周五的票 => 2026-03-06
看下下周一的票 => 2026-03-09
晚上周五 => 2026-03-06
月底 => 2026-03-31
下个月底 => 2026-04-30
年底 => 2026-12-31
20号 => 2026-03-20
2号 => 2026-04-02
三天后 => 2026-03-07
两周以后 => 2026-03-18
半个月后 => 2026-03-19
下个月5号 => 2026-04-05
明年3月5日 => 2027-03-05
二〇二六年十二月卅一日 => 2026-12-31
26年4月1日 => 2026-04-01
2月20日 => 2026-02-20
1月20日 => 2027-01-20
2月29日 => 2028-02-29
3.15号 => 2026-03-15
国庆节 => 2026-10-01
五一那天 => 2026-05-01
5月第二个星期天 => 2026-05-10
3月5日（周四） => 2026-03-05
4月9号到12号 => 2026-04-09; 2026-04-12
4月9-12日 => 2026-04-09; 2026-04-12
下周一到周三 => 2026-03-09; 2026-03-11
周五周六 => 2026-03-06; 2026-03-07
周五3个人 => 2026-03-06; 3/人
周五十个人 => 2026-03-06; 10/人
明天3号会议室 => 2026-03-05; 3/号
2月30日 => !date
13月1日 => !date
2026-02-30 => !date
农历八月十五 => !date
the 3rd => 2026-04-03
on the fifth => 2026-03-05
11th of this month => 2026-03-11
next Friday => 2026-03-13
this Saturday => 2026-03-07
Friday after next => 2026-03-20
day after tomorrow => 2026-03-06
a week from Friday => 2026-03-13
in a fortnight => 2026-03-18
two days ago => 2026-03-02
end of next month => 2026-04-30
May 5 for 2 => 2026-05-05; 2
for 2 March 9th => 2; 2026-03-09
Mar 5, twenty twenty-seven => 2027-03-05
5-Mar-27 => 2027-03-05
Friday the 13th => 2026-03-13
April 9th to the 12th => 2026-04-09; 2026-04-12
April 9-12 => 2026-04-09; 2026-04-12
the last Monday of May => 2026-05-25
Thanksgiving => 2026-11-26
3/15 => 2026-03-15
February 30 => !date
正月初三 => !date
去年本月10日 => 2025-03-10
国庆节前一天 => 2026-09-30
周五去，第二天回 => 2026-03-06; 2026-03-07
leave May 2 and return the next day => 2026-05-02; 2026-05-03
last June 3rd => 2025-06-03
next March 1st => 2027-03-01
Monday in two weeks => 2026-03-16
two weeks on Friday => 2026-03-20
two Sundays from now => 2026-03-15
for 3 days from Friday => 3/days; 2026-03-06
Good Friday => 2026-04-03
"""
DATES_IN_PARTS = """
a week tomorrow => 2026-03-12
Friday week => 2026-03-13
a week ago today => 2026-02-25
for a week tomorrow => 1/week; 2026-03-05
the Monday after Christmas => 2026-12-28
the second Tuesday after Easter => 2026-04-14
the last Friday before Christmas => 2026-12-18
the night before Christmas => 2026-12-24
Friday of the week of March 16 => 2026-03-20
Friday after 5pm => 2026-03-06; 17:00
五一前的那个周五 => 2026-04-24
国庆后第一个周一 => 2026-10-05
3月16日那周的周五 => 2026-03-20
两个月后的9号 => 2026-05-09
下周的今天 => 2026-03-11
两周后的明天 => 2026-03-19
五一过后第一个周三 => 2026-05-06
2027年，3月5日 => 2027-03-05
6月份，9号 => 2026-06-09
下个月吧，9号 => 2026-04-09
周五，下周的 => 2026-03-13
周五下午3点，下周的 => 2026-03-13 15:00
周五，下周再说 => 2026-03-06
下周出差，周二去周四回 => 2026-03-10; 2026-03-12
明天第一天上班 => 2026-03-05
2024年买的，3月5日坏的 => 2024/年; 2026-03-05
上个月买的，周五来 => 2026-03-06
1月份的发票，15号交 => 1/月; 2026-03-15
in June, on the 9th => 2026-06-09
next year in June on the 9th => 2027-06-09
in two weeks on Friday => 2026-03-20
Friday, the week after next => 2026-03-20
Friday afternoon the 20th => 2026-03-20
Friday at 3pm on the 20th => 2026-03-20 15:00
next Thursday and Friday => 2026-03-12; 2026-03-13
Monday instead of Friday => 2026-03-09; 2026-03-06
"""
PARTLY_UNDERSTOOD = """
the Monday after the exam => !date
the second Friday => !date
the weekend after Easter => !date
the first working day after Easter => !date
Friday the 21st => !date
the 9th, not this month, next month => !date
春节后第一个周一 => !date
五一前两天 => !date
五一前的周末 => !date
下个月，周五 => !date
4月吧，31号 => !date
上周报修过，周五来吧 => !date
3月5日周一 => !date
隔周周五 => !date
two Fridays after Easter => !date
not this Friday but next => !date
"""
RANGES = """
3.16-3.20 => 2026-03-16; 2026-03-20
3/30~4/2 => 2026-03-30; 2026-04-02
4月15号到4月8号 => 2026-04-15; 2026-04-08
3.16到20 => 2026-03-16; 2026-03-20
2026.3.16-3.20 => 2026-03-16; 2026-03-20
3月28-31 => 2026-03-28; 2026-03-31
9到12号 => 2026-03-09; 2026-03-12
下周一至五 => 2026-03-09; 2026-03-13
下周五去周一回 => 2026-03-13; 2026-03-16
明后两天 => 2026-03-05..2026-03-06
next weekend, Sunday => 2026-03-15
Thursday to Friday next week => 2026-03-12; 2026-03-13
9-12 April => 2026-04-09; 2026-04-12
明天1400-1500 => 2026-03-05 14:00; 15:00
tomorrow from 11 to 1 => 2026-03-05 11:00?; 13:00?
"""
TIMES = """
差一刻八点 => 07:45?
晚上八点差五分 => 19:55
下午3点一刻 => 15:15
中午1点 => 13:00
一点半 => 13:30?
改到一点 => 13:00?
八点零五 => 08:05?
三点二十 => 15:20?
7点10个人 => 07:00?; 10/人
晚上七点五个人 => 19:00; 5/人
晚上7点10人 => 19:00; 10/人
下午两点两小时 => 14:00; 2/小时
下午3点半个小时 => 15:00; 0.5/小时
下午3点到5点 => 15:00; 17:00
下午3-5点 => 15:00; 17:00
上午十点到两点 => 10:00; 14:00
晚上聚，7点开始 => 19:00
１４：３０ => 14:30
25点 => !time
12:75 => !time
今晚八点半 => 2026-03-04 20:30
明早7点 => 2026-03-05 07:00
明天晚上12点 => 2026-03-06 00:00
周一下午三点 => 2026-03-09 15:00
周五3点 => 2026-03-06 15:00?
周六十点 => 2026-03-07 10:00?
明天早一点 => 2026-03-05
3月5号7点10个人 => 2026-03-05 07:00?; 10/人
2026-03-05 19:00 => 2026-03-05 19:00
2026-03-05T09:30:00 => 2026-03-05 09:30
half past 5 in the evening => 17:30
quarter to 9 => 08:45?
ten to six pm => 17:50
evening 6:30 => 18:30
at 3 => 15:00?
at 06:30 => 06:30
12 am => 00:00
12:30 p.m. => 12:30
noon => 12:00
7 to 9 pm => 19:00; 21:00
10-2pm => 10:00; 14:00
dinner at seven for two => 19:00; 2
at 5 Main Street => 5/main
tonight at 8 => 2026-03-04 20:00
tomorrow morning at 6 => 2026-03-05 06:00
5 pm on Friday => 2026-03-06 17:00
March 7th at 5:30 pm => 2026-03-07 17:30
Friday night 4 people => 2026-03-06; 4/people
早八 => 08:00
今天夜里一点 => 2026-03-05 01:00
半小时后 => 2026-03-04 10:30
in 20 minutes => 2026-03-04 10:20
7:30 tomorrow morning => 2026-03-05 07:30
ten to nine => 08:50?
eleven thirty => 11:30?
at half seven => 07:30?
after 5 => 17:00?
at 7p => 19:00
for two in the evening => 2
one night => 1/night
a 3 night stay => 3/night
tonight at midnight => 2026-03-05 00:00
1am on Friday night => 2026-03-07 01:00
tomorrow at 1am => 2026-03-05 01:00
今晚凌晨1点 => 2026-03-05 01:00
周五晚上凌晨1点 => 2026-03-07 01:00
明天凌晨1点 => 2026-03-05 01:00
"""
CONTACTS = """
电话138 0013 8000 => 13800138000
+86 138-0013-8000 => 13800138000
幺三八零零幺三八零零零 => 13800138000
13800138000 3个人 => 13800138000; 3/人
3 13800138000 => 3; 13800138000
手机13800138000一共三个人 => 13800138000; 3/人
座机010 62345678 => 010-62345678
(415) 555-2671 => 4155552671
+44 20 7946 0958 => +442079460958
1380013800 => !phone
138001380001 => !phone
1500000000元 => ¤1500000000/元
发到Li.Lei+1@Example.com。 => li.lei+1@example.com
13800138000@qq.com => 13800138000@qq.com
a@b => !email
"""


def written(found):
    if not found.valid:
        return f"!{found.kind}"
    value = found.value + f"..{found.until}" * bool(found.until)
    return "¤" * (found.kind == "money") + value + "?" * found.bare + f"/{found.unit}" * bool(found.unit)


LINES = NUMBERS + LOOK_ALIKES + DATES + DATES_IN_PARTS + PARTLY_UNDERSTOOD + RANGES + TIMES + CONTACTS


@pytest.mark.parametrize("line", [line for line in LINES.split("\n") if line])
def test_what_is_found(line):
    text, _, expected = line.partition(" => ")
    assert "; ".join(map(written, find_values(text, NOW))) == expected
