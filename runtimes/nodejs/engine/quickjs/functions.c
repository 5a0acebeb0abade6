/* What is inside a function: its text, its variables, and the promises that it can settle. */

/* Stands for a function's text. No real text starts with a zero. */
typedef struct SourceRange {
    uint32_t zero;
    uint32_t offset;
    uint32_t length;
} SourceRange;

static char *wardian_save_source(JSParseState *parser, const uint8_t *start, int *length)
{
    /* The text given to `eval` or `Function` has a name such as `<input>`, and cannot be read again. */
    if (parser->filename[0] == '<')
        return js_strndup(parser->ctx, (const char *)start, *length);
    SourceRange range = { .offset = start - parser->buf_start, .length = *length };
    *length = sizeof(range);
    return js_strndup(parser->ctx, (const char *)&range, sizeof(range));
}

static JSValue wardian_function_text(JSContext *ctx, JSFunctionBytecode *function)
{
    if (function->source[0] != 0)
        return JS_NewStringLen(ctx, function->source, function->source_len);
    SourceRange range;
    memcpy(&range, function->source, sizeof(range));

    JSValue name = JS_AtomToString(ctx, function->filename);
    JSValue script = call_hook(ctx, "scriptText", 1, vc(&name));
    JS_FreeValue(ctx, name);
    if (JS_IsException(script))
        return script;
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, script);
    JS_FreeValue(ctx, script);
    if (!text)
        return JS_EXCEPTION;
    JSValue result = range.offset + range.length <= length
        ? JS_NewStringLen(ctx, text + range.offset, range.length)
        : JS_ThrowInternalError(ctx, "the function's file has changed since it was loaded");
    JS_FreeCString(ctx, text);
    return result;
}

static void wardian_add_legacy_properties(JSContext *ctx, JSValueConst function, JSFunctionBytecode *bytecode)
{
    if (bytecode->is_strict_mode)
        return;
    JS_DefinePropertyValue(ctx, function, JS_ATOM_arguments, JS_NULL, 0);
    JS_DefinePropertyValue(ctx, function, JS_ATOM_caller, JS_NULL, 0);
}

NATIVE(role_of)
{
    JSValueConst function = argv[0];
    while (JS_GetClassID(function) == JS_CLASS_BOUND_FUNCTION)
        function = JS_VALUE_GET_OBJ(function)->u.bound_function->func_obj;
    return js_int32(script_role(ctx->rt, bytecode_of(function)));
}

static void append_objects(JSContext *ctx, JSValueConst array, JSValue *values, int count)
{
    for (int index = 0; index < count; index++) {
        if (JS_IsObject(values[index]))
            append(ctx, array, js_dup(values[index]));
    }
}

static void append_captured(JSContext *ctx, JSValueConst array, JSValueConst function)
{
    JSVarRef **variables = JS_VALUE_GET_OBJ(function)->u.func.var_refs;
    for (int index = 0; index < bytecode_of(function)->closure_var_count; index++) {
        if (variables[index])
            append_objects(ctx, array, variables[index]->pvalue, 1);
    }
}

static void describe_suspended(JSContext *ctx, JSValueConst description, JSValueConst held, JSStackFrame *frame)
{
    JSFunctionBytecode *function = bytecode_of(frame->cur_func);
    append_captured(ctx, held, frame->cur_func);
    append_objects(ctx, held, frame->arg_buf, function->arg_count);
    append_objects(ctx, held, frame->var_buf, function->var_count);
    JS_SetPropertyStr(ctx, description, "isSuspended", JS_TRUE);
    JS_SetPropertyStr(ctx, description, "role", js_int32(script_role(ctx->rt, function)));
    JS_SetPropertyStr(ctx, description, "position", frame_position(ctx, frame));
}

NATIVE(describe_code)
{
    if (!JS_IsObject(argv[0]))
        return JS_UNDEFINED;
    JSObject *object = JS_VALUE_GET_OBJ(argv[0]);
    JSFunctionBytecode *function = bytecode_of(argv[0]);
    JSValue description = JS_NewObject(ctx);
    JSValue held = JS_NewArray(ctx);
    JSValue results = JS_NewArray(ctx);

    if (function) {
        append_captured(ctx, held, argv[0]);
        JS_SetPropertyStr(ctx, description, "role", js_int32(script_role(ctx->rt, function)));
        JSValue position = new_position(ctx, function->filename, function->line_num, function->col_num);
        JS_SetPropertyStr(ctx, description, "position", position);
    } else if (object->class_id == JS_CLASS_PROMISE_RESOLVE_FUNCTION) {
        JS_SetPropertyStr(ctx, description, "resolves", promise_of(argv[0]));
    } else if (object->class_id == JS_CLASS_C_FUNCTION_DATA) {
        JSCFunctionDataRecord *record = object->u.c_function_data_record;
        append_objects(ctx, held, record->data, record->data_len);
    } else if (object->class_id == JS_CLASS_BOUND_FUNCTION) {
        JSBoundFunction *bound = object->u.bound_function;
        append_objects(ctx, held, &bound->func_obj, 1);
        append_objects(ctx, held, bound->argv, bound->argc);
    } else if (object->class_id == JS_CLASS_ASYNC_FUNCTION_RESOLVE && object->u.async_function_data->is_active) {
        JSAsyncFunctionData *call = object->u.async_function_data;
        append(ctx, results, promise_of(call->resolving_funcs[0]));
        describe_suspended(ctx, description, held, &call->func_state.frame);
    } else if (object->class_id == JS_CLASS_GENERATOR && object->u.generator_data->state == JS_GENERATOR_STATE_SUSPENDED_YIELD) {
        describe_suspended(ctx, description, held, &object->u.generator_data->func_state.frame);
    } else if (object->class_id == JS_CLASS_ASYNC_GENERATOR && object->u.async_generator_data->state == JS_ASYNC_GENERATOR_STATE_EXECUTING) {
        JSAsyncGeneratorData *generator = object->u.async_generator_data;
        struct list_head *link;
        list_for_each(link, &generator->queue) {
            append(ctx, results, js_dup(list_entry(link, JSAsyncGeneratorRequest, link)->promise));
        }
        describe_suspended(ctx, description, held, &generator->func_state.frame);
    }
    JS_SetPropertyStr(ctx, description, "held", held);
    JS_SetPropertyStr(ctx, description, "results", results);
    return description;
}

NATIVE(captured_variables)
{
    JSValue captured = JS_NewObjectProto(ctx, JS_NULL);
    JSFunctionBytecode *function = bytecode_of(argv[0]);
    for (int index = 0; function && index < function->closure_var_count; index++) {
        JSVarRef *variable = JS_VALUE_GET_OBJ(argv[0])->u.func.var_refs[index];
        if (variable && !JS_IsUninitialized(*variable->pvalue))
            JS_SetProperty(ctx, captured, function->closure_var[index].var_name, js_dup(*variable->pvalue));
    }
    return captured;
}

NATIVE(bound_parts)
{
    if (JS_GetClassID(argv[0]) != JS_CLASS_BOUND_FUNCTION)
        return JS_UNDEFINED;
    JSBoundFunction *bound = JS_VALUE_GET_OBJ(argv[0])->u.bound_function;
    JSValue parts = JS_NewArray(ctx);
    append(ctx, parts, js_dup(bound->func_obj));
    append(ctx, parts, js_dup(bound->this_val));
    for (int index = 0; index < bound->argc; index++)
        append(ctx, parts, js_dup(bound->argv[index]));
    return parts;
}

NATIVE(proxy_parts)
{
    JSProxyData *proxy = JS_GetOpaque(argv[0], JS_CLASS_PROXY);
    if (!proxy)
        return JS_UNDEFINED;
    JSValue parts[] = { js_dup(proxy->target), js_dup(proxy->handler) };
    return JS_NewArrayFrom(ctx, countof(parts), parts);
}

NATIVE(class_name)
{
    if (!JS_IsObject(argv[0]))
        return JS_UNDEFINED;
    JSClassID id = JS_GetClassID(argv[0]);
    if (id == JS_CLASS_PROXY)
        return JS_NewString(ctx, "Proxy");
    if (id == JS_CLASS_MODULE_NS)
        return JS_NewString(ctx, "Module");
    return JS_AtomToString(ctx, ctx->rt->class_array[id].class_name);
}
