/* Which lines of the program are running. */

/* `Role` in layer/core/engine.ts. A script that the layer has not named is a library. */
#define ROLE_LIBRARY 0
#define ROLE_COMPONENT 1
#define ROLE_USER 2

/* QuickJS polls after every 10,000 jumps and calls, so the host is told the position some tens of times a second. */
#define POLLS_BETWEEN_SAMPLES 50

static JSFunctionBytecode *bytecode_of(JSValueConst function)
{
    if (!JS_IsObject(function) || !js_class_has_bytecode(JS_VALUE_GET_OBJ(function)->class_id))
        return NULL;
    return JS_VALUE_GET_OBJ(function)->u.func.function_bytecode;
}

static int script_role(JSRuntime *rt, JSFunctionBytecode *function)
{
    WardianState *state = &rt->wardian;
    return function && function->filename < state->role_count ? state->roles[function->filename] : ROLE_LIBRARY;
}

NATIVE(set_role)
{
    WardianState *state = &ctx->rt->wardian;
    /* The atom is never freed, so no other name can take its number. */
    JSAtom name = JS_ValueToAtom(ctx, argv[0]);
    if (name >= state->role_count) {
        uint32_t count = 2 * name;
        uint8_t *roles = js_realloc(ctx, state->roles, count);
        if (!roles)
            return JS_EXCEPTION;
        memset(roles + state->role_count, ROLE_LIBRARY, count - state->role_count);
        state->roles = roles;
        state->role_count = count;
    }
    state->roles[name] = JS_VALUE_GET_INT(argv[1]);
    return JS_UNDEFINED;
}

static JSValue new_position(JSContext *ctx, JSAtom script, int line, int column)
{
    JSValue parts[] = { JS_AtomToString(ctx, script), js_int32(line), js_int32(column) };
    return JS_NewArrayFrom(ctx, countof(parts), parts);
}

static JSValue position_at(JSContext *ctx, JSFunctionBytecode *function, uint32_t pc)
{
    int column;
    int line = find_line_num(ctx, function, pc, &column);
    return new_position(ctx, function->filename, line, column);
}

static uint32_t frame_pc(JSStackFrame *frame)
{
    uint8_t *start = bytecode_of(frame->cur_func)->byte_code_buf;
    return frame->cur_pc > start ? frame->cur_pc - start - 1 : 0;
}

static JSValue frame_position(JSContext *ctx, JSStackFrame *frame)
{
    return position_at(ctx, bytecode_of(frame->cur_func), frame_pc(frame));
}

/* The innermost frame, from `frame` outwards, whose script has at least this role. */
static JSStackFrame *find_frame(JSRuntime *rt, JSStackFrame *frame, int role)
{
    while (frame && script_role(rt, bytecode_of(frame->cur_func)) < role)
        frame = frame->prev_frame;
    return frame;
}

NATIVE(program_frames)
{
    JSValue positions = JS_NewArray(ctx);
    JSStackFrame *frame = find_frame(ctx->rt, ctx->rt->current_stack_frame, ROLE_USER);
    for (int left = JS_VALUE_GET_INT(argv[0]); frame && left > 0; left--) {
        append(ctx, positions, frame_position(ctx, frame));
        frame = find_frame(ctx->rt, frame->prev_frame, ROLE_USER);
    }
    return positions;
}

NATIVE(caller_role)
{
    /* The frames that come first are this native's own, and that of the function which asks. */
    JSStackFrame *frame = ctx->rt->current_stack_frame->prev_frame->prev_frame;
    for (int skipped = argc > 0 ? JS_VALUE_GET_INT(argv[0]) : 0; frame && skipped > 0; skipped--)
        frame = frame->prev_frame;
    return js_int32(frame ? script_role(ctx->rt, bytecode_of(frame->cur_func)) : ROLE_LIBRARY);
}

static int sample_position(JSContext *ctx, void *opaque)
{
    JSRuntime *rt = ctx->rt;
    if (rt->wardian.polls_until_sample-- > 0 || JS_HasException(ctx))
        return 0;
    /* The hook polls too. */
    rt->wardian.polls_until_sample = UINT32_MAX;
    JS_FreeValue(ctx, call_hook(ctx, "markPosition", 0, NULL));
    JS_FreeValue(ctx, JS_GetException(ctx));
    rt->wardian.polls_until_sample = POLLS_BETWEEN_SAMPLES;
    return 0;
}

static void wardian_sample_soon(JSRuntime *rt)
{
    JSContext *ctx = rt->interrupt_opaque;
    if (ctx && rt->wardian.polls_until_sample <= POLLS_BETWEEN_SAMPLES) {
        rt->wardian.polls_until_sample = 0;
        ctx->interrupt_counter = 0;
    }
}
