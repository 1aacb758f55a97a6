"""Makes each call that Slotsheet makes, through Feishu's own SDK, and prints what the SDK understood.

Run with the fake's address, the app's two keys and a wiki node. An event's JSON comes in on the standard input.
"""

import json
import sys
import uuid

import lark_oapi as lark
from lark_oapi.api.bitable import v1 as bi
from lark_oapi.api.drive import v1 as drive
from lark_oapi.api.wiki import v2 as wiki

address, app_id, secret, node = sys.argv[1:]
client = lark.Client.builder().app_id(app_id).app_secret(secret).domain(address).build()
api, seen = client.bitable.v1, {}


def build(kind, **parts):
    builder = kind.builder()
    for name, value in parts.items():
        builder = getattr(builder, name)(value)
    return builder.build()


def data(response):
    assert response.success(), (response.code, response.msg)
    return getattr(response, "data", None)


def records(*rows):
    return [build(bi.AppTableRecord, **row) for row in rows]


base = data(client.wiki.v2.space.get_node(build(wiki.GetNodeSpaceRequest, token=node))).node.obj_token
app = data(api.app.get(build(bi.GetAppRequest, app_token=base))).app
renaming = build(bi.UpdateAppRequestBody, name=app.name)
data(api.app.update(build(bi.UpdateAppRequest, app_token=base, request_body=renaming)))
data(api.app_role.list(build(bi.ListAppRoleRequest, app_token=base)))
data(client.drive.v1.file.subscribe(build(drive.SubscribeFileRequest, file_token=base, file_type="bitable")))
seen["app"] = [app.name, app.time_zone, app.is_advanced]

headers = [build(bi.AppTableCreateHeader, field_name=name, type=kind) for name, kind in [("No", 1), ("Day", 5)]]
making = build(bi.CreateAppTableRequestBody, table=build(bi.ReqTable, name="Made", fields=headers))
table = data(api.app_table.create(build(bi.CreateAppTableRequest, app_token=base, request_body=making))).table_id
seen["tables"] = [each.name for each in data(api.app_table.list(build(bi.ListAppTableRequest, app_token=base))).items]
at = {"app_token": base, "table_id": table}

options = build(bi.AppTableFieldProperty, options=[build(bi.AppTableFieldPropertyOption, name="Waiting")])
stage = build(bi.AppTableField, field_name=" State ", type=3, property=options)
made = data(api.app_table_field.create(build(bi.CreateAppTableFieldRequest, **at, request_body=stage))).field
stage = build(bi.AppTableField, field_name="Stage", type=3, property=made.property)
data(api.app_table_field.update(build(bi.UpdateAppTableFieldRequest, **at, field_id=made.field_id, request_body=stage)))

rows = records(*({"fields": {"No": f"T{n}", "Day": 1935763200000, "Stage": "Waiting"}} for n in range(3)))
body = build(bi.BatchCreateAppTableRecordRequestBody, records=rows)
adding = build(bi.BatchCreateAppTableRecordRequest, **at, client_token=str(uuid.uuid4()), request_body=body)
for _ in range(2):
    ids = [each.record_id for each in data(api.app_table_record.batch_create(adding)).records]


def update(fields):
    body = build(bi.BatchUpdateAppTableRecordRequestBody, records=records({"record_id": ids[0], "fields": fields}))
    return api.app_table_record.batch_update(build(bi.BatchUpdateAppTableRecordRequest, **at, request_body=body))


data(update({"Stage": "Approved"}))
seen["refusals"] = [[each.raw.status_code, each.code] for each in (update({"State": "x"}), update({"Day": "Monday"}))]
body = build(bi.BatchDeleteAppTableRecordRequestBody, records=ids[2:])
data(api.app_table_record.batch_delete(build(bi.BatchDeleteAppTableRecordRequest, **at, request_body=body)))

seen["pages"], paging = [], {}
while not seen["pages"] or paging["page_token"]:
    body = build(bi.SearchAppTableRecordRequestBody)
    search = build(bi.SearchAppTableRecordRequest, **at, **paging, page_size=1, request_body=body)
    page = data(api.app_table_record.search(search))
    seen["pages"].append([page.has_more, page.total, page.items[0].fields])
    paging = {"page_token": page.page_token}

body = build(bi.BatchGetAppTableRecordRequestBody, record_ids=ids)
found = data(api.app_table_record.batch_get(build(bi.BatchGetAppTableRecordRequest, **at, request_body=body)))
seen["found"] = [len(found.records), found.absent_record_ids == ids[2:], found.forbidden_record_ids]
fields = data(api.app_table_field.list(build(bi.ListAppTableFieldRequest, **at))).items
seen["fields"] = [[each.field_name, each.type, each.is_primary] for each in fields]
seen["options"] = [option.name for option in fields[2].property.options]


def on_records(data):
    seen["event"] = [data.event.file_token == base, data.event.table_id, data.event.action_list[0].record_id]


handlers = lark.EventDispatcherHandler.builder("", "").register_p2_drive_file_bitable_record_changed_v1(on_records)
handlers.build()._do_without_validation(sys.stdin.buffer.read())
print(json.dumps(seen))
