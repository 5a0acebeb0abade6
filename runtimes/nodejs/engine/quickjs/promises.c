/* The async context, and what waits for which promise. */

NATIVE(get_context)
{
    return js_dup(ctx->rt->wardian.async_context);
}

NATIVE(set_context)
{
    set_value(ctx, &ctx->rt->wardian.async_context, js_dup(argv[0]));
    return JS_UNDEFINED;
}

static void wardian_enqueue_in(JSContext *ctx, JSValue context, JSJobFunc *job, int argc, JSValueConst *argv)
{
    WardianState *state = &ctx->rt->wardian;
    JSValue current = state->async_context;
    state->async_context = context;
    JS_EnqueueJob(ctx, job, argc, argv);
    state->async_context = current;
}

NATIVE(run_jobs)
{
    JSContext *job_ctx;
    int status;
    do {
        status = JS_ExecutePendingJob(ctx->rt, &job_ctx);
    } while (status > 0);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool is_handled, void *opaque)
{
    JSValueConst arguments[] = { promise, reason, js_bool(is_handled) };
    JS_FreeValue(ctx, call_hook(ctx, "trackRejection", countof(arguments), arguments));
}

static void wardian_promise_init(JSContext *ctx, WardianPromise *promise)
{
    promise->self = JS_UNDEFINED;
    promise->origin = JS_UNDEFINED;
    promise->origin_context = js_dup(ctx->rt->wardian.async_context);
}

static void wardian_promise_free(JSRuntime *rt, WardianPromise *promise)
{
    JS_FreeValueRT(rt, promise->origin);
    JS_FreeValueRT(rt, promise->origin_context);
}

static void wardian_promise_mark(JSRuntime *rt, WardianPromise *promise, JS_MarkFunc *mark)
{
    JS_MarkValue(rt, promise->origin, mark);
    JS_MarkValue(rt, promise->origin_context, mark);
}

/* Makes a promise that the engine will settle exactly once. A plain promise stands for its own two resolvers. */
static JSValue wardian_new_capability(JSContext *ctx, JSValue *resolvers, JSValueConst constructor)
{
    if (!JS_IsUndefined(constructor) && !js_same_value(ctx, constructor, ctx->promise_ctor))
        return js_new_promise_capability(ctx, resolvers, constructor);
    JSValue promise = js_promise_new(ctx, JS_UNDEFINED, NULL);
    if (!JS_IsException(promise)) {
        resolvers[0] = js_dup(promise);
        resolvers[1] = js_dup(promise);
    }
    return promise;
}

/* Calls a resolver from `wardian_new_capability`, or any other. */
static JSValue wardian_settle(JSContext *ctx, JSValueConst resolver, bool is_reject, JSValueConst value)
{
    if (!JS_IsPromise(resolver))
        return JS_Call(ctx, resolver, JS_UNDEFINED, 1, &value);
    /* QuickJS's own procedure reads only these fields of the function, and keeps no reference to it. */
    JSPromiseFunctionDataResolved resolved = { .already_resolved = false };
    JSPromiseFunctionData data = { .promise = resolver, .presolved = &resolved };
    JSObject function = { .class_id = JS_CLASS_PROMISE_RESOLVE_FUNCTION + is_reject, .u.promise_function_data = &data };
    return js_promise_resolve_function_call(ctx, JS_MKPTR(JS_TAG_OBJECT, &function), JS_UNDEFINED, 1, &value, 0);
}

/* The promise that a resolver settles, or undefined. */
static JSValue promise_of(JSValueConst resolver)
{
    if (JS_GetClassID(resolver) == JS_CLASS_PROMISE_RESOLVE_FUNCTION)
        return js_dup(JS_VALUE_GET_OBJ(resolver)->u.promise_function_data->promise);
    return JS_IsPromise(resolver) ? js_dup(resolver) : JS_UNDEFINED;
}

static void wardian_note_origin(JSContext *ctx, JSValueConst object)
{
    JSPromiseData *data = JS_GetOpaque(object, JS_CLASS_PROMISE);
    if (!data)
        return;
    WardianPromise *promise = &data->wardian;
    JSStackFrame *frame = find_frame(ctx->rt, ctx->rt->current_stack_frame, ROLE_USER);
    if (!frame)
        frame = find_frame(ctx->rt, ctx->rt->current_stack_frame, ROLE_COMPONENT);
    if (!frame)
        return;
    set_value(ctx, &promise->origin, js_dup(JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, bytecode_of(frame->cur_func))));
    promise->origin_pc = frame_pc(frame);
}

static void wardian_note_awaited(JSContext *ctx, WardianPromise *promise, JSValueConst object)
{
    if (JS_IsUndefined(promise->self)) {
        promise->self = js_dup(object);
        list_add_tail(&promise->link, &ctx->rt->wardian.awaited);
    }
}

/* Whoever settles the promise holds a reference of its own. */
static void wardian_note_settled(JSContext *ctx, WardianPromise *promise)
{
    if (!JS_IsUndefined(promise->self)) {
        list_del(&promise->link);
        set_value(ctx, &promise->self, JS_UNDEFINED);
    }
    set_value(ctx, &promise->origin_context, JS_UNDEFINED);
}

/* Whether a promise was made for a resource, and has no waiter outside the context that it was made in. */
static bool is_internal_to_resource(JSContext *ctx, JSPromiseData *data)
{
    JSValue context = data->wardian.origin_context;
    if (!JS_IsObject(context))
        return false;
    struct list_head *link;
    list_for_each(link, &data->promise_reactions[0]) {
        if (!js_same_value(ctx, list_entry(link, JSPromiseReactionData, link)->async_context, context))
            return false;
    }
    JSValue resource = JS_GetPropertyStr(ctx, context, "resource");
    JS_FreeValue(ctx, resource);
    return !JS_IsUndefined(resource);
}

NATIVE(awaited_promises)
{
    JSValue promises = JS_NewArray(ctx);
    struct list_head *link;
    list_for_each(link, &ctx->rt->wardian.awaited) {
        JSPromiseData *data = list_entry(link, JSPromiseData, wardian.link);
        if (!is_internal_to_resource(ctx, data))
            append(ctx, promises, js_dup(data->wardian.self));
    }
    return promises;
}

static JSValue describe_reactions(JSContext *ctx, JSPromiseData *data)
{
    JSValue reactions = JS_NewArray(ctx);
    struct list_head *link;
    list_for_each(link, &data->promise_reactions[0]) {
        JSPromiseReactionData *reaction = list_entry(link, JSPromiseReactionData, link);
        JSValue description = JS_NewObject(ctx);
        JS_SetPropertyStr(ctx, description, "handler", js_dup(reaction->handler));
        JS_SetPropertyStr(ctx, description, "result", promise_of(reaction->resolving_funcs[0]));
        JS_SetPropertyStr(ctx, description, "context", js_dup(reaction->async_context));
        append(ctx, reactions, description);
    }
    return reactions;
}

NATIVE(describe_promise)
{
    static const char *const states[] = { "pending", "fulfilled", "rejected" };
    JSPromiseData *data = JS_GetOpaque(argv[0], JS_CLASS_PROMISE);
    if (!data)
        return JS_UNDEFINED;
    WardianPromise *promise = &data->wardian;
    JSValue description = JS_NewObject(ctx);
    JS_SetPropertyStr(ctx, description, "state", JS_NewString(ctx, states[data->promise_state]));
    JS_SetPropertyStr(ctx, description, "result", js_dup(data->promise_result));
    JS_SetPropertyStr(ctx, description, "reactions", describe_reactions(ctx, data));
    JS_SetPropertyStr(ctx, description, "context", js_dup(promise->origin_context));
    if (!JS_IsUndefined(promise->origin)) {
        JSValue origin = position_at(ctx, JS_VALUE_GET_PTR(promise->origin), promise->origin_pc);
        JS_SetPropertyStr(ctx, description, "origin", origin);
    }
    return description;
}
