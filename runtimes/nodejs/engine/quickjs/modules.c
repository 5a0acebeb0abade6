/* ES modules. The layer resolves and declares them, and knows each by its name alone. */

static JSModuleDef *find_module(JSContext *ctx, JSValueConst name)
{
    JSAtom atom = JS_ValueToAtom(ctx, name);
    JSModuleDef *found = NULL;
    struct list_head *link;
    list_for_each_prev(link, &ctx->loaded_modules) {
        JSModuleDef *module = list_entry(link, JSModuleDef, link);
        if (module->module_name == atom) {
            found = module;
            break;
        }
    }
    JS_FreeAtom(ctx, atom);
    return found;
}

/* Has the layer declare the module, unless it has done so before. */
static JSModuleDef *declared_module(JSContext *ctx, JSValueConst name)
{
    JSModuleDef *module = find_module(ctx, name);
    if (module)
        return module;
    if (JS_IsException(call_hook(ctx, "declareModule", 1, &name)))
        return NULL;
    return find_module(ctx, name);
}

static char *resolve_module(JSContext *ctx, const char *importer, const char *specifier, void *opaque)
{
    JSValue arguments[] = { JS_NewString(ctx, importer), JS_NewString(ctx, specifier) };
    JSValue name = call_hook(ctx, "resolveModule", countof(arguments), vc(arguments));
    JS_FreeValue(ctx, arguments[0]);
    JS_FreeValue(ctx, arguments[1]);
    const char *text = JS_IsException(name) ? NULL : JS_ToCString(ctx, name);
    char *copy = text ? js_strdup(ctx, text) : NULL;
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, name);
    return copy;
}

static JSModuleDef *load_module(JSContext *ctx, const char *text, void *opaque)
{
    JSValue name = JS_NewString(ctx, text);
    JSModuleDef *module = declared_module(ctx, name);
    JS_FreeValue(ctx, name);
    return module;
}

NATIVE(import_meta)
{
    JSModuleDef *module = declared_module(ctx, argv[0]);
    return module ? JS_GetImportMeta(ctx, module) : JS_EXCEPTION;
}

NATIVE(evaluate_module)
{
    JSModuleDef *module = declared_module(ctx, argv[0]);
    if (!module || js_resolve_module(ctx, module) < 0)
        return JS_EXCEPTION;
    if (module->status == JS_MODULE_STATUS_EVALUATING)
        return JS_UNDEFINED;
    return JS_EvalFunction(ctx, JS_NewModuleValue(ctx, module));
}

NATIVE(module_namespace)
{
    JSModuleDef *module = declared_module(ctx, argv[0]);
    return module ? JS_GetModuleNamespace(ctx, module) : JS_EXCEPTION;
}
