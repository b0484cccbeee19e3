from django.urls import path

from apps.panel.views import activity, answers, conversations, data, editing, memories, settings, visits

app_name = "panel"
urlpatterns = [
    path("enter/<str:secret>/", visits.enter, name="enter"),
    path("sign-out/", visits.sign_out, name="sign_out"),
    path("signed-out/", visits.signed_out, name="signed_out"),
    path("other-visit/", visits.other_visit, name="other_visit"),
    path("", memories.memories, name="memories"),
    path("memories/add/", editing.add, name="add"),
    path("memories/delete/", editing.delete, name="delete"),
    path("memories/move/", memories.move, name="move"),
    path("memories/<uuid:memory_id>/", editing.edit, name="edit"),
    path("memories/<uuid:memory_id>/restore/<uuid:version_id>/", editing.restore, name="restore"),
    path("answers/", answers.answers, name="answers"),
    path("answers/reply/", answers.reply, name="reply"),
    path("answers/settle/<uuid:conflict_id>/", answers.settle, name="settle"),
    path("answers/appeal/<uuid:memory_id>/", answers.appeal, name="appeal"),
    path("conversations/", conversations.conversations, name="conversations"),
    path("conversations/<uuid:turn_id>/", conversations.conversation, name="conversation"),
    path("conversations/<uuid:turn_id>/delete/", conversations.delete, name="delete_conversation"),
    path("activity/", activity.activity, name="activity"),
    path("activity/staff/", activity.staff, name="staff"),
    path("settings/", settings.settings, name="settings"),
    path("settings/memory/", settings.switch_memory, name="switch_memory"),
    path("settings/topics/", settings.switch_topics, name="switch_topics"),
    path("settings/lifetime/", settings.choose_lifetime, name="choose_lifetime"),
    path("settings/never-keep/", settings.never_keep, name="never_keep"),
    path("settings/disconnect/<uuid:token_id>/", settings.disconnect, name="disconnect"),
    path("data/", data.data, name="data"),
    path("data/download/", data.download, name="download"),
    path("data/delete/", data.erase, name="erase"),
    path("deleted/", data.erased, name="erased"),
]
