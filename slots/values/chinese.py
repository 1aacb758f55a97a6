"""Chinese words for values, folded to simplified characters. Data only."""


def _words(text: str) -> list[str]:
    return text.split()


def _table(*rows: tuple[str, int]) -> dict[str, int]:
    return {word: value for words, value in rows for word in words.split()}


DIGITS = {
    char: value
    for value, chars in enumerate(_words("零〇○ 一壹幺 二两贰 三叁 四肆 五伍 六陆 七柒 八捌 九玖"))
    for char in chars
}
SCALES = _table(("十 拾", 10), ("百 佰", 100), ("千 仟 k", 1000), ("万 w", 10**4), ("亿", 10**8))
TWENTIES = {"廿": "二十", "卅": "三十"}
HEAD_COUNTS = {"俩": 2, "仨": 3}

CURRENCIES = _words("""
    元 圆 块 块钱 元钱 人民币 美元 美金 刀 欧元 英镑 日元 韩元 港币 港元 台币
    新台币 澳元 加元 卢布 泰铢 法郎 卢比 比索 克朗 新币 越南盾 林吉特
""")
CURRENCY_OWNERS = _words("瑞士 新加坡 加拿大 澳大利亚 新西兰 澳门 香港 法国 印度 俄罗斯 墨西哥 菲律宾")
CENTS = _words("美分 欧分 便士")
CHANGE = {"毛": "0.1", "角": "0.1", "分": "0.01"}
# Things that are measured, so that 三点五 before one is a decimal and 半 before one is a half.
QUANTITIES = _words("""
    小时 钟头 分钟 秒 秒钟 天 日 周 星期 礼拜 月 年 岁 周岁 学期 学年 季度 课时 学时 学分 工作日
    米 厘米 毫米 公分 公里 千米 英里 寸 英寸 尺 平 平米 平方 平方米 立方 立方米 亩 公顷
    斤 公斤 千克 克 毫克 吨 磅 升 毫升 度 倍 折 瓦 千瓦 匹 星 星级
""")
COUNTERS = _words("""
    个 人 位 名 口 把 张 台 件 份 本 套 间 辆 部 只 条 支 枝 根
    瓶 杯 碗 盘 盒 箱 包 袋 桶 罐 双 对 副 桌 组 批 次 趟 回 遍
    场 节 门 道 题 页 章 篇 封 册 卷 层 楼 室 厅 卫 居 晚 夜 宿
    期 届 级 年级 班 号 座 栋 幢 单元 排 项 笔 单 颗 粒 片 枚 朵 束
    棵 株 头 架 艘 家 户 所 款 种 类 轮 站 分 盏 幅 顶 串
    沓 叠 捆 筒 扇 段 首 集 餐 顿 床 票 字 例 课 成人 大人 小孩 儿童 孩子 男 女
""")
# After 个 these are the real unit: 十个人, 三个小时.
COUNTED = _words("人 小时 钟头 月 星期 礼拜 工作日 学期 季度 晚上 课时 学分")
# Places in a series. 第三章 gives a number; 第一次 and 第二个 do not.
NUMBERED = _words("章 页 题 楼 层 单元 节 课 周 排 期 届 名 册 卷 组 学期 季度 号")
# Words before which a lone digit such as 三 is a number.
NUMBER_LEADS = _words("是 为 成 到 至 要 就 有 共 约 概 写 填 选 加 减 数 量 或 或者 于 过 少 多 那 按")
PARTICLES = _words("吧 啊 呀 呢 吗 嘛 哦 啦 了 的 就 左右 以上 以下 以内 到 至 或 还是")
# Words that hold numerals and mean no number.
IDIOMS = _words("""
    一下 一起 一共 一般 一样 一直 一定 一些 一切 一边 一旦
    一向 一律 一再 一致 一体 一会 一阵 一同 一并 一次性 一卡通 一站式
    一模一样 一对一 一部分 一块儿 一块去 一块来 一块吃 一家人
    一度 一回事 一路 一口气 一头雾水 一五一十 一清二楚 一分钱一分货
    万一 唯一 统一 之一 同一 每一 这一 这两 这俩 哪一 另一 任一 单一 专一
    逐一 其一 初一 初二 初三 高一 高二 高三 大一 大二 大三 大四
    二手 二维码 三星手机 三文鱼 三明治 四川 四处 四季 五花
    五金 乱七八糟 七七八八 十足 十字 十全十美 百分百 零件 零食 零钱
    两样 两边 大陆 登陆 陆续 队伍 收拾 三七二十一 上一个
    下一个 下一步 上一步 下一位 前一个 后一个 下一次 上一次 下一班 下一趟
""")

RELATIVE_DAYS = _table(
    ("今天 今日 今儿 今儿个 本日", 0),
    ("明天 明日 明儿 明儿个", 1),
    ("后天 后日", 2),
    ("大后天 大后日", 3),
    ("大大后天", 4),
    ("昨天 昨日 昨儿", -1),
    ("前天 前日", -2),
    ("大前天 大前日", -3),
    ("大大前天", -4),
)
SHORT_DAYS = {"今": 0, "明": 1, "昨": -1}  # as in 今晚 and 明早
RELATIVE_YEARS = _table(
    ("今 本", 0), ("明 来 下一", 1), ("后", 2), ("大后", 3), ("去 上一", -1), ("前", -2), ("大前", -3)
)
WEEKDAYS = _table(("一 1", 0), ("二 2", 1), ("三 3", 2), ("四 4", 3), ("五 5", 4), ("六 6", 5), ("日 天 七 7", 6))
SPANS = {"天": "days", "日": "days", "周": "weeks", "星期": "weeks", "礼拜": "weeks", "月": "months", "年": "years"}
# A month and day, or a month, a weekday (Monday is 0) and which one of the month.
HOLIDAYS: dict[str, tuple[int, ...]] = {
    word: day
    for words, day in {
        "元旦 元旦节": (1, 1),
        "情人节": (2, 14),
        "妇女节 三八节 三八妇女节": (3, 8),
        "植树节": (3, 12),
        "愚人节": (4, 1),
        "劳动节 五一 五一节 五一劳动节": (5, 1),
        "青年节 五四青年节": (5, 4),
        "母亲节": (5, 6, 2),
        "儿童节 六一 六一节 六一儿童节": (6, 1),
        "父亲节": (6, 6, 3),
        "建党节": (7, 1),
        "建军节 八一建军节": (8, 1),
        "教师节": (9, 10),
        "国庆 国庆节 十一国庆节": (10, 1),
        "万圣节": (10, 31),
        "双十一 光棍节": (11, 11),
        "感恩节": (11, 3, 4),
        "双十二": (12, 12),
        "平安夜": (12, 24),
        "圣诞 圣诞节": (12, 25),
        "跨年夜": (12, 31),
    }.items()
    for word in words.split()
}
NOT_AFTER_HOLIDAY = _words("快乐 晚会 活动 礼 树 老人 路 广场 大道 街 期间 假期 长假 主题 促销")
LUNAR = _words("农历 阴历 旧历")
# 三号楼 is no day of the month.
NOT_AFTER_DAY = _words("""
    楼 线 柜 门 馆 厅 房 室 桌 机 床 院 位 座 窗 车厢
    车位 车间 口 码 店 仓 库 电池 会议室 教室 教学楼 宿舍 公寓 包间 包厢 场地 站台
    航站楼 登机口 钥匙 选手 实验 文件 字 球 箱 大厅 工位 内 游
""")

PERIODS = {
    word: period
    for period, words in {
        "small hours": "凌晨 后半夜",
        "night": "半夜 午夜 深夜 夜里 夜间 夜",
        "morning": "早上 早晨 上午 清晨 清早 一早 一大早 大清早 黎明 早间 早 晨",
        "noon": "中午 正午 午间 晌午",
        "afternoon": "下午 午后 傍晚 黄昏",
        "evening": "晚上 晚间 夜晚 晚",
    }.items()
    for word in words.split()
}
# Words that tell the time of day without being part of a time.
PERIOD_HINTS = {
    "早餐": "morning",
    "早饭": "morning",
    "午餐": "noon",
    "午饭": "noon",
    "晚餐": "evening",
    "晚饭": "evening",
}
MINUTES = _table(("半", 30), ("一刻 1刻", 15), ("两刻 二刻 2刻", 30), ("三刻 3刻", 45), ("整 正", 0))
# 三点建议 is no time.
NOT_AFTER_HOUR = _words("建议 要求 意见 原因 理由 问题 说明 想法 内容 注意 区别 好处 点 儿")
TIME_LEADS = _words("到 至 从 在 是 成 为 约 就 大概 时间")

YES = _words("是 是的 对 对的 好 好的 行 可以 要 需要 有 同意 确认 确定 真 正确 嗯 已 √ ✓ ✔ ☑ ✅")
NO = _words("否 不 不是 不对 不要 不用 不需要 不行 不可以 没 没有 无 不同意 拒绝 否定 假 错 非 未 × ✗ ✘ ☐ ❌")
# Words around a value that change nothing in it.
HEDGES = _words("大约 大概 约 左右 整 共 一共 总共")
# Units that cannot stand for each other, each with its other names in both languages.
SAME_UNITS = (
    "分钟 分 minute min",
    "小时 钟头 hour hr h",
    "天 日 晚 夜 day night",
    "周 星期 礼拜 week",
    "月 month",
    "年 岁 周岁 year",
    "克 gram g",
    "斤",
    "公斤 千克 kilogram kilo kg",
    "吨 ton tonne",
    "厘米 公分 cm",
    "米 metre meter m",
    "公里 千米 km",
)
# Words between two parts of one date: 下个月吧，就9号.
DATE_FILLERS = _words("的 吧 啊 呀 呢 哦 嗯 就 是 在 定 那 那个 大概 大约 应该 可能 具体 最好 的话 我是说")
