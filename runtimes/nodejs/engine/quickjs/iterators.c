/* What an iterator of a `Map` or a `Set` has left, for `util.inspect`, which must not advance it. */

NATIVE(preview_iterator)
{
    JSClassID id = JS_GetClassID(argv[0]);
    if (id != JS_CLASS_MAP_ITERATOR && id != JS_CLASS_SET_ITERATOR)
        return JS_UNDEFINED;
    JSMapIteratorData *iterator = JS_VALUE_GET_OBJ(argv[0])->u.map_iterator_data;
    bool has_pairs = iterator->kind == JS_ITERATOR_KIND_KEY_AND_VALUE;
    JSValue items = JS_NewArray(ctx);
    if (JS_IsObject(iterator->obj)) {
        JSMapState *map = JS_VALUE_GET_OBJ(iterator->obj)->u.map_state;
        struct list_head *last = iterator->cur_record ? &iterator->cur_record->link : &map->records;
        for (struct list_head *link = last->next; link != &map->records; link = link->next) {
            JSMapRecord *record = list_entry(link, JSMapRecord, link);
            if (record->empty)
                continue;
            if (iterator->kind != JS_ITERATOR_KIND_VALUE)
                append(ctx, items, js_dup(record->key));
            if (iterator->kind != JS_ITERATOR_KIND_KEY)
                append(ctx, items, js_dup(id == JS_CLASS_MAP_ITERATOR ? record->value : record->key));
        }
    }
    JSValue parts[] = { items, js_bool(has_pairs) };
    return JS_NewArrayFrom(ctx, countof(parts), parts);
}
