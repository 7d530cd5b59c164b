import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerExtensionsValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Broker plug-ins that refuse what managed services refuse. A topic's name chooses the service. */
public class Managed {
    public static class Topics implements CreateTopicPolicy {
        public void validate(RequestMetadata request) {
            String topic = request.topic();
            if (topic.startsWith("closed")) {
                throw new PolicyViolationException("Topics are made in the console.");
            }
            request.configs().forEach((key, value) -> {
                boolean tooSmall = key.equals("segment.bytes") && Long.parseLong(value) < 50 << 20
                        || key.equals("segment.ms") && Long.parseLong(value) < 14_400_000;
                if (topic.startsWith("floors") && tooSmall
                        || topic.startsWith("serverless") && !key.equals("cleanup.policy")) {
                    throw new PolicyViolationException("This setting is not allowed.");
                }
            });
        }

        public void configure(Map<String, ?> configs) {}

        public void close() {}
    }

    public static class Tokens extends OAuthBearerUnsecuredValidatorCallbackHandler {
        public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
            super.handle(callbacks);
            if (callbacks[0] instanceof OAuthBearerExtensionsValidatorCallback check) {
                String cluster = check.inputExtensions().map().get("logicalCluster");
                if (cluster != null && !cluster.equals("lkc-1")) {
                    check.error("logicalCluster", "no such cluster");
                }
            }
        }
    }
}
