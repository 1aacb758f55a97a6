"""Stages that an author can start from, with the staff fields that they quote."""

from slots.spec import FieldSpec, FieldType, FormSpec, Language, Stage


def _set(staff_field: str, *stages: Stage) -> FormSpec:
    return FormSpec("", "", (FieldSpec("it", staff_field, FieldType.TEXT, staff=True, shown=True),), stages=stages)


# Each set is a form that has nothing else.
READY_SETS: dict[Language, dict[str, FormSpec]] = {
    "zh": {
        "approval": _set(
            "审批意见",
            Stage("待审批"),
            Stage("已批准", "您的申请已批准。"),
            Stage("已驳回", "您的申请未获批准。{it}", frees=True),
        ),
        "repair": _set(
            "维修人",
            Stage("待派单"),
            Stage("维修中", "已安排{it}维修。", locked=True),
            Stage("已修好", "已经修好了。如果还有问题，请在这里告诉我们。", locked=True),
        ),
    },
    "en": {
        "approval": _set(
            "Approver's comment",
            Stage("Awaiting approval"),
            Stage("Approved", "Your request is approved."),
            Stage("Rejected", "Your request was not approved. {it}", frees=True),
        ),
        "repair": _set(
            "Technician",
            Stage("Awaiting dispatch"),
            Stage("Being repaired", "The repair is under way. Technician: {it}", locked=True),
            Stage("Repaired", "It is repaired. If the trouble comes back, tell us here.", locked=True),
        ),
    },
}
