/* The natives that need QuickJS's private types. quickjs.patch includes this at the end of quickjs.c, and
   layer/core/engine.ts describes each native. */

#define NATIVE(name) static JSValue name(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)

static void wardian_init(WardianState *state)
{
    state->async_context = JS_UNDEFINED;
    state->hooks = JS_UNDEFINED;
    state->last_match.input = JS_UNDEFINED;
    init_list_head(&state->awaited);
}

static JSValue call_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv)
{
    JSValue hook = JS_GetPropertyStr(ctx, ctx->rt->wardian.hooks, name);
    if (JS_IsException(hook))
        return hook;
    return JS_CallFree(ctx, hook, JS_UNDEFINED, argc, argv);
}

static void append(JSContext *ctx, JSValueConst array, JSValue item)
{
    JS_SetPropertyUint32(ctx, array, JS_VALUE_GET_OBJ(array)->u.array.count, item);
}

#include "positions.c"
#include "promises.c"
#include "functions.c"
#include "iterators.c"
#include "matches.c"
#include "modules.c"

NATIVE(set_hooks)
{
    JSRuntime *rt = ctx->rt;
    set_value(ctx, &rt->wardian.hooks, js_dup(argv[0]));
    JS_SetInterruptHandler(rt, sample_position, ctx);
    JS_SetHostPromiseRejectionTracker(rt, track_rejection, NULL);
    JS_SetModuleLoaderFunc(rt, resolve_module, load_module, NULL);
    return JS_UNDEFINED;
}

JSValue wardian_natives(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("setHooks", 1, set_hooks),
        JS_CFUNC_DEF("setRole", 2, set_role),
        JS_CFUNC_DEF("programFrames", 1, program_frames),
        JS_CFUNC_DEF("callerRole", 0, caller_role),
        JS_CFUNC_DEF("getContext", 0, get_context),
        JS_CFUNC_DEF("setContext", 1, set_context),
        JS_CFUNC_DEF("runJobs", 0, run_jobs),
        JS_CFUNC_DEF("awaitedPromises", 0, awaited_promises),
        JS_CFUNC_DEF("describePromise", 1, describe_promise),
        JS_CFUNC_DEF("roleOf", 1, role_of),
        JS_CFUNC_DEF("describeCode", 1, describe_code),
        JS_CFUNC_DEF("capturedVariables", 1, captured_variables),
        JS_CFUNC_DEF("boundParts", 1, bound_parts),
        JS_CFUNC_DEF("proxyParts", 1, proxy_parts),
        JS_CFUNC_DEF("className", 1, class_name),
        JS_CFUNC_DEF("previewIterator", 1, preview_iterator),
        JS_CFUNC_DEF("lastMatch", 0, last_match),
        JS_CFUNC_DEF("importMeta", 1, import_meta),
        JS_CFUNC_DEF("evaluateModule", 1, evaluate_module),
        JS_CFUNC_DEF("moduleNamespace", 1, module_namespace),
    };
    JSValue natives = JS_NewObject(ctx);
    JS_SetPropertyFunctionList(ctx, natives, functions, countof(functions));
    return natives;
}
