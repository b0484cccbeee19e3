from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.navigation import Group, MenuEntry
from apps.console.retention import categories, receipts, subjects, sweeps

urlpatterns = [
    path("categories/", categories.list_categories, name="categories"),
    path("categories/new/", categories.add_category, name="add_category"),
    path("categories/<slug:slug>/edit/", categories.edit_category, name="edit_category"),
    path("retention/", sweeps.retention, name="retention"),
    path("retention/run/", sweeps.run_now, name="run_sweep"),
    path("inventory/", sweeps.inventory, name="inventory"),
    path("subjects/", subjects.find, name="subjects"),
    path("subjects/<uuid:subject_id>/", subjects.show, name="subject"),
    path("subjects/<uuid:subject_id>/export/", subjects.export, name="export_subject"),
    path("subjects/<uuid:subject_id>/erase/", subjects.erase, name="erase_subject"),
    path("subjects/<uuid:subject_id>/<uuid:memory_id>/delete/", subjects.delete_memory, name="delete_memory"),
    path("receipts/", receipts.list_receipts, name="receipts"),
    path("receipts/<uuid:receipt_id>/", receipts.show_receipt, name="receipt"),
    path("receipts/<uuid:receipt_id>/download/", receipts.download_receipt, name="download_receipt"),
]

MENU = [
    MenuEntry(Group.WORK, 20, _("Subjects"), "subjects", "user", Can.EXPORT),
    MenuEntry(Group.GOVERN, 30, _("Categories"), "categories", "tag", Can.AUDIT),
    MenuEntry(Group.GOVERN, 31, _("Retention"), "retention", "clock", Can.AUDIT),
    MenuEntry(Group.GOVERN, 32, _("Receipts"), "receipts", "check-circle", Can.ERASE),
    MenuEntry(Group.GOVERN, 33, _("Inventory"), "inventory", "database", Can.AUDIT),
]
