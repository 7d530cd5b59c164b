// Calls the server, and shows what went wrong.

const login = document.getElementById("login");
const problem = document.getElementById("problem");

login.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", document.getElementById("token").value.trim());
  login.hidden = problem.hidden = true;
});

/** The answer's JSON, or null after showing why there is none. */
export async function call(path, body) {
  const token = sessionStorage.getItem("token");
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
    });
    const answer = await response.json();
    login.hidden = response.status !== 401;
    problem.hidden = response.ok || !login.hidden && !token;
    if (response.ok) return answer;
    problem.textContent = login.hidden ? answer.detail : "That is not the server's token.";
  } catch (error) {
    problem.textContent = `The server did not answer (${error.message}).`;
    problem.hidden = false;
  }
  return null;
}
