//! A made-up ChatGPT account: its login, and what the service says of it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use pinspike_rig::http::{HttpRequest, HttpResponse};
use pinspike_rig::model::PLAIN_ANSWER;
use serde_json::{Value, json};

const MADE_UP: &str = "made-up";
const PLAN: &str = "plus";

/// The content of auth.json. Its date is far ahead, so that it is never due for a refresh.
pub fn login() -> String {
    json!({"tokens": tokens(), "last_refresh": "2100-01-01T00:00:00Z"}).to_string()
}

fn tokens() -> Value {
    let account =
        json!({"chatgpt_plan_type": PLAN, "chatgpt_account_id": MADE_UP, "chatgpt_user_id": MADE_UP});
    let claims = json!({"email": "user@example.invalid", "https://api.openai.com/auth": account});
    let parts = [r#"{"alg":"none"}"#, &claims.to_string(), "unsigned"];
    let id_token = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".");
    json!({"id_token": id_token, "access_token": MADE_UP, "refresh_token": MADE_UP, "account_id": MADE_UP})
}

/// The account has used nothing, and has no apps and no models beyond those that the release bundles.
pub fn answer(request: &HttpRequest) -> Option<HttpResponse> {
    let body = || serde_json::from_slice::<Value>(&request.plain_body().ok()?).ok();
    let answer = match request.path.as_str() {
        "/v1/models" => json!({"models": []}),
        "/v1/responses/compact" => compacted(&body()?),
        "/oauth/token" => tokens(),
        "/backend-api/wham/usage" => {
            json!({"plan_type": PLAN, "rate_limit": {"allowed": true, "limit_reached": false}})
        }
        "/backend-api/wham/accounts/check" => {
            // Codex demands HTTPS here. It names no host but the stand-in's.
            let origin = format!("https://{}", request.headers.get("host")?.to_str().ok()?);
            let account = json!({
                "id": MADE_UP, "plan_type": PLAN, "structure": "personal",
                "workspace_backend_origin": origin, "account_routing_override": "NO_CONSTRAINT",
            });
            json!({"accounts": [account], "account_ordering": [MADE_UP], "default_account_id": MADE_UP})
        }
        "/backend-api/wham/apps" | "/backend-api/ps/mcp" => return Some(apps(&body()?)),
        _ => return None,
    };
    Some(HttpResponse::json(200, &answer))
}

/// The first form of compaction by the service: the user's messages, and a summary of the rest.
fn compacted(request: &Value) -> Value {
    let kept = request["input"].as_array().into_iter().flatten().filter(|item| item["role"] == "user");
    let summary = json!({"type": "compaction", "encrypted_content": PLAIN_ANSWER});
    json!({"output": Value::from_iter(kept.cloned().chain([summary]))})
}

/// The MCP server of the account's apps.
fn apps(message: &Value) -> HttpResponse {
    let result = match message["method"].as_str() {
        _ if message["id"].is_null() => return HttpResponse::json(202, &json!({})),
        Some("initialize") => json!({
            "protocolVersion": message["params"]["protocolVersion"], "capabilities": {"tools": {}},
            "serverInfo": {"name": "apps", "version": "0"},
        }),
        Some("tools/list") => json!({"tools": []}),
        _ => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return HttpResponse::json(200, &json!({"jsonrpc": "2.0", "id": message["id"], "error": error}));
        }
    };
    HttpResponse::json(200, &json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))
}
