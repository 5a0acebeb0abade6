/* The last match of a regular expression, for `RegExp.$1` and its kin, which packages such as `mime` read. */

/* The layer's own matches do not count, so a call of a built-in leaves the program's match as it is. */
static bool is_layer_running(JSRuntime *rt)
{
    JSStackFrame *frame = rt->current_stack_frame;
    while (frame && !bytecode_of(frame->cur_func))
        frame = frame->prev_frame;
    if (!frame)
        return false;
    JSString *script = rt->atom_array[bytecode_of(frame->cur_func)->filename];
    return !script->is_wide_char && script->len > 5 && memcmp(str8(script), "node:", 5) == 0;
}

static int wardian_match(JSContext *ctx, uint8_t **capture, const uint8_t *pattern, JSString *input, int index)
{
    uint8_t *text = str8(input);
    int result = (lre_exec)(capture, pattern, text, index, input->len, input->is_wide_char, ctx);
    if (result != 1 || is_layer_running(ctx->rt))
        return result;
    WardianMatch *match = &ctx->rt->wardian.last_match;
    int count = lre_get_capture_count(pattern);
    set_value(ctx, &match->input, js_dup(JS_MKPTR(JS_TAG_STRING, input)));
    match->count = min_int(count, countof(match->ranges));
    for (int place = 0; place < match->count; place++) {
        uint8_t **group = &capture[2 * (place == match->count - 1 ? count - 1 : place)];
        for (int end = 0; end < 2; end++)
            match->ranges[place][end] = group[0] && group[1] ? (group[end] - text) >> input->is_wide_char : 0;
    }
    return result;
}

NATIVE(last_match)
{
    WardianMatch *match = &ctx->rt->wardian.last_match;
    JSValue parts = JS_NewArray(ctx);
    if (match->count > 0)
        append(ctx, parts, js_dup(match->input));
    for (int place = 0; place < match->count; place++) {
        JSValue range[] = { js_int32(match->ranges[place][0]), js_int32(match->ranges[place][1]) };
        append(ctx, parts, JS_NewArrayFrom(ctx, countof(range), range));
    }
    return parts;
}
