from django import template

from classroom.grading import worded
from classroom.labs import results

register = template.Library()
register.filter(worded)
register.filter("lab_result", results.worded)
