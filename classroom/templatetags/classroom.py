from django import template

from classroom.grading import worded

register = template.Library()
register.filter(worded)
