AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Farley, a second brain that you talk to. docs/deploy.md explains how to deploy it.

# Secrets are not here: `farley setup aws` puts them in Parameter Store, and each function reads its own by name.
# A parameter or output that is named like a setting is that setting, for commands run with FARLEY_STACK.
Parameters:
  OwnerName: {Type: String, Default: "", Description: Your name.}
  Timezone: {Type: String, Default: UTC, Description: "An IANA zone, such as Europe/Lisbon."}
  DateOrder: {Type: String, Default: auto, AllowedValues: [auto, day, month], Description: "Which comes first in 03/06. auto follows the zone."}
  QdrantUrl: {Type: String, AllowedPattern: "https://.+", Description: The address of a Qdrant cluster.}
  WithTelegram: {Type: String, Default: "no", AllowedValues: ["yes", "no"]}
  TelegramUsers: {Type: String, Default: "", Description: "Numeric ids, with commas, yours first."}
  WithSlack: {Type: String, Default: "no", AllowedValues: ["yes", "no"]}
  SlackUsers: {Type: String, Default: "", Description: "Member ids, with commas, yours first."}
  WithPhone: {Type: String, Default: "no", AllowedValues: ["yes", "no"]}
  PhoneUsers: {Type: String, Default: "", Description: "Numbers such as +14155550123, with commas, yours first."}
  TwilioAccount: {Type: String, Default: "", Description: The account's SID.}
  TwilioNumber: {Type: String, Default: "", Description: The bot's phone number.}
  LlmProvider:
    Type: String
    Default: ""
    AllowedValues: ["", openai, anthropic, gemini, bedrock]
    Description: A language model's provider, in place of Cohere's chat model.
  LlmUrl: {Type: String, Default: "", Description: Or an OpenAI-compatible server.}
  LlmModel: {Type: String, Default: "", Description: The model to ask it for.}
  SpeechUrl: {Type: String, Default: "", Description: An OpenAI-compatible transcriber to use in place of Cohere's.}
  SpeechModel: {Type: String, Default: whisper-large-v3-turbo, Description: The model to ask it for.}
  SpeechLanguage: {Type: String, Default: "", Description: "The language spoken, such as de."}
  ImapUrl: {Type: String, Default: "", Description: A mail folder to read every hour.}
  LookupServices:
    Type: String
    Default: wikidata,wikipedia,github,openalex,search
    Description: The services that names may be sent to, once you have agreed.
  LookupContact: {Type: String, Default: "", Description: "Your email address or site, for Wikimedia."}
  CohereVisionModel: {Type: String, Default: command-a-vision-07-2025, Description: "Reads scans and photos, or off."}
  DailyBudget: {Type: Number, Default: 0.5, Description: "The most that background work may spend a day, in dollars."}
  AlarmEmail: {Type: String, Default: "", Description: "Who is told of dead letters, and of stopped schedules."}
  # A new account runs 10 functions at once, and the webhooks need some. With 2, a reminder could wait for two long jobs.
  Concurrency: {Type: Number, Default: 3, MinValue: 2, MaxValue: 1000, Description: How many functions each queue runs at once.}
  LogDays: {Type: Number, Default: 30, AllowedValues: [1, 7, 14, 30, 90, 365], Description: How long logs are kept.}

Conditions:
  HasTelegram: !Equals [!Ref WithTelegram, "yes"]
  HasSlack: !Equals [!Ref WithSlack, "yes"]
  HasPhone: !Equals [!Ref WithPhone, "yes"]
  HasBedrock: !Equals [!Ref LlmProvider, bedrock]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    MemorySize: 1769 # one whole core, which Slack's three seconds need on a cold start
    Timeout: 10
    Environment:
      Variables:
        FARLEY_BACKEND: aws
        FARLEY_HOME: /tmp/farley
        FARLEY_TABLE: !Ref Table
        FARLEY_BUCKET: !Ref Bucket
        FARLEY_SIGNALS_QUEUE: !Ref Signals
        FARLEY_JOBS_QUEUE: !Ref Jobs
        FARLEY_QDRANT_URL: !Ref QdrantUrl
        FARLEY_OWNER_NAME: !Ref OwnerName
        FARLEY_TIMEZONE: !Ref Timezone
        FARLEY_DATE_ORDER: !Ref DateOrder
        FARLEY_TELEGRAM_USERS: !Ref TelegramUsers
        FARLEY_SLACK_USERS: !Ref SlackUsers
        FARLEY_PHONE_USERS: !Ref PhoneUsers
        FARLEY_TWILIO_ACCOUNT: !Ref TwilioAccount
        FARLEY_TWILIO_NUMBER: !Ref TwilioNumber
        FARLEY_SPEECH_URL: !Ref SpeechUrl
        FARLEY_SPEECH_MODEL: !Ref SpeechModel
        FARLEY_SPEECH_LANGUAGE: !Ref SpeechLanguage
        FARLEY_IMAP_URL: !Ref ImapUrl
        FARLEY_LOOKUP_SERVICES: !Ref LookupServices
        FARLEY_LOOKUP_CONTACT: !Ref LookupContact
        FARLEY_COHERE_VISION_MODEL: !Ref CohereVisionModel
        FARLEY_DAILY_BUDGET: !Ref DailyBudget

Resources:
  # What is stored. It outlives the stack.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  Bucket: # without versions, which would keep what has been erased
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration: # what a job that was killed has left
        Rules: [{Prefix: decoder/, Status: Enabled, ExpirationInDays: 1}]

  # Queues: messages on one, and slow work on the other, so that no question waits behind it.

  Signals:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-signals.fifo
      FifoQueue: true
      SqsManagedSseEnabled: true
      VisibilityTimeout: 720 # six times its function's timeout
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadSignals.Arn, maxReceiveCount: 5}

  DeadSignals:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-signals-dead.fifo
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600 # 14 days

  DeadSignalsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Farley set a message aside. Fix the cause that its log gives, then run `farley replay`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadSignals.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-jobs.fifo
      FifoQueue: true
      SqsManagedSseEnabled: true
      VisibilityTimeout: 5400 # six times its function's timeout
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadJobs.Arn, maxReceiveCount: 5}

  DeadJobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-jobs-dead.fifo
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600 # 14 days

  DeadJobsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Farley set a job aside. Fix the cause that its log gives, then run `farley replay`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadJobs.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail}

  # Webhooks. They verify, enqueue and return, and their roles can't read a brain.

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 100}

  TelegramFunction:
    Type: AWS::Serverless::Function
    Condition: HasTelegram
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Telegram's webhook
      CodeUri: deploy
      Handler: handlers.telegram.webhook.handler
      Role: !GetAtt TelegramRole.Arn
      LoggingConfig: {LogGroup: !Ref TelegramLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: telegram_secret
      Events:
        Post:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/telegram"}

  TelegramRole:
    Type: AWS::IAM::Role
    Condition: HasTelegram
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt TelegramLogs.Arn
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [directory]}}
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt Signals.Arn
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/telegram_secret

  TelegramLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasTelegram
    Properties:
      RetentionInDays: !Ref LogDays

  SlackFunction:
    Type: AWS::Serverless::Function
    Condition: HasSlack
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Slack's webhook
      CodeUri: deploy
      Handler: handlers.slack.webhook.handler
      Role: !GetAtt SlackRole.Arn
      LoggingConfig: {LogGroup: !Ref SlackLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: slack_signing_secret
      Events:
        Post:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/slack"}

  SlackRole:
    Type: AWS::IAM::Role
    Condition: HasSlack
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt SlackLogs.Arn
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [directory]}}
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt Signals.Arn
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/slack_signing_secret

  SlackLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasSlack
    Properties:
      RetentionInDays: !Ref LogDays

  VoiceFunction:
    Type: AWS::Serverless::Function
    Condition: HasPhone
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Twilio's webhooks
      CodeUri: deploy
      Handler: handlers.voice.webhook.handler
      Role: !GetAtt VoiceRole.Arn
      LoggingConfig: {LogGroup: !Ref VoiceLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: twilio_token
          FARLEY_RELAY_URL: !Sub wss://${Relay}.execute-api.${AWS::Region}.${AWS::URLSuffix}/call
      Events:
        Post:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/voice/{step}"}

  VoiceRole:
    Type: AWS::IAM::Role
    Condition: HasPhone
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt VoiceLogs.Arn
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [directory]}}
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt Signals.Arn
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/twilio_token

  VoiceLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasPhone
    Properties:
      RetentionInDays: !Ref LogDays

  # A call's WebSocket. It goes to the function that has just taken the PIN, and so is warm.

  Relay:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-relay
      ProtocolType: WEBSOCKET
      RouteSelectionExpression: $request.body.type

  RelayIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Condition: HasPhone
    Properties:
      ApiId: !Ref Relay
      IntegrationType: AWS_PROXY
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${VoiceFunction.Arn}/invocations

  RelayOpening:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasPhone
    Properties: {ApiId: !Ref Relay, RouteKey: $connect, Target: !Sub "integrations/${RelayIntegration}"}

  RelayMessages:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasPhone
    Properties: {ApiId: !Ref Relay, RouteKey: $default, Target: !Sub "integrations/${RelayIntegration}"}

  RelayStage:
    Type: AWS::ApiGatewayV2::Stage
    Condition: HasPhone
    DependsOn: [RelayOpening, RelayMessages]
    Properties:
      ApiId: !Ref Relay
      StageName: call
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 100}

  RelayPermission:
    Type: AWS::Lambda::Permission
    Condition: HasPhone
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref VoiceFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Relay}/*

  # The site, the REST API, MCP and the note-takers' webhook: every address that isn't a chat's.

  WebFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: The site, the REST API and MCP
      CodeUri: deploy
      Handler: handlers.web.function.handler
      Timeout: 29 # the HTTP API waits 30 seconds
      Role: !GetAtt WebRole.Arn
      LoggingConfig: {LogGroup: !Ref WebLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: cohere_key,llm_key,qdrant_key,meetings_secret
          FARLEY_LLM_PROVIDER: !Ref LlmProvider
          FARLEY_LLM_URL: !Ref LlmUrl
          FARLEY_LLM_MODEL: !Ref LlmModel
          FARLEY_LLM_TIMEOUT: "15" # then the answer comes from the rules
      Events:
        Default:
          Type: HttpApi
          Properties: {ApiId: !Ref Api} # with no path, it is the default route

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt WebLogs.Arn
              - Effect: Allow
                Action:
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/*
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: !GetAtt Bucket.Arn # without it, a missing object looks like a refusal
              - Effect: Allow
                Action: ["sqs:GetQueueAttributes"] # to report how many are waiting, and how many were set aside
                Resource: [!GetAtt Signals.Arn, !GetAtt DeadSignals.Arn, !GetAtt Jobs.Arn, !GetAtt DeadJobs.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt Jobs.Arn
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/cohere_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/llm_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/qdrant_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/meetings_secret

  WebLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  # Workers, and the schedules that feed them.

  ConsumerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Answers messages
      CodeUri: deploy
      Handler: handlers.workers.signals
      Timeout: 120
      Role: !GetAtt ConsumerRole.Arn
      LoggingConfig: {LogGroup: !Ref ConsumerLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: telegram_token,slack_token,twilio_token,cohere_key,llm_key,qdrant_key
          FARLEY_LLM_PROVIDER: !Ref LlmProvider
          FARLEY_LLM_URL: !Ref LlmUrl
          FARLEY_LLM_MODEL: !Ref LlmModel
          FARLEY_PUBLIC_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix} # for links in replies
          FARLEY_LLM_TIMEOUT: "30" # then the answer comes from the rules
          FARLEY_RELAY_URL: !Sub wss://${Relay}.execute-api.${AWS::Region}.${AWS::URLSuffix}/call
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Signals.Arn
            BatchSize: 1 # in a larger batch, a failure would use up the attempts of the messages behind it
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref Concurrency}

  ConsumerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt ConsumerLogs.Arn
              - Effect: Allow
                Action:
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/*
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: !GetAtt Bucket.Arn # without it, a missing object looks like a refusal
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:ChangeMessageVisibility
                Resource: !GetAtt Signals.Arn
              - Effect: Allow
                Action: ["sqs:GetQueueAttributes"] # to report how many are waiting, and how many were set aside
                Resource: [!GetAtt Signals.Arn, !GetAtt DeadSignals.Arn, !GetAtt Jobs.Arn, !GetAtt DeadJobs.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt Jobs.Arn
                  - !GetAtt DeadSignals.Arn
              - Effect: Allow
                Action: ["execute-api:ManageConnections"]
                Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Relay}/*
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/telegram_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/slack_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/twilio_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/cohere_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/llm_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/qdrant_key

  BedrockAccess:
    Type: AWS::IAM::Policy
    Condition: HasBedrock
    Properties:
      PolicyName: bedrock
      Roles: [!Ref WebRole, !Ref ConsumerRole, !Ref JobsRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["bedrock:InvokeModel"]
            Resource: # an inference profile passes the call on to the model in other regions
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*

  ConsumerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  JobsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Fetches, transcribes, imports, enriches and does the upkeep
      CodeUri: deploy
      Handler: handlers.workers.jobs
      Timeout: 900
      RecursiveLoop: Allow # a long file queues its own next turn, but only after a turn that got further
      Role: !GetAtt JobsRole.Arn
      LoggingConfig: {LogGroup: !Ref JobsLogs}
      Environment:
        Variables:
          FARLEY_STACK: !Ref AWS::StackName
          FARLEY_STACK_SECRETS: telegram_token,slack_token,twilio_token,cohere_key,llm_key,qdrant_key,speech_key,imap_password,calendar_urls,google_grant,search_key,openalex_key,github_token
          FARLEY_LLM_PROVIDER: !Ref LlmProvider
          FARLEY_LLM_URL: !Ref LlmUrl
          FARLEY_LLM_MODEL: !Ref LlmModel
          FARLEY_PUBLIC_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
          FARLEY_DECODER_FUNCTION: !Ref DecoderFunction
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Jobs.Arn
            BatchSize: 1 # in a larger batch, a failure would use up the attempts of the messages behind it
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref Concurrency}

  JobsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt JobsLogs.Arn
              - Effect: Allow
                Action:
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/*
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: !GetAtt Bucket.Arn # without it, a missing object looks like a refusal
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:ChangeMessageVisibility
                  - sqs:GetQueueAttributes
                Resource: !GetAtt Jobs.Arn
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt Jobs.Arn
                  - !GetAtt DeadJobs.Arn
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !GetAtt DecoderFunction.Arn
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/telegram_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/slack_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/twilio_token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/cohere_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/llm_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/qdrant_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/speech_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/imap_password
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/calendar_urls
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/google_grant
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/search_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/openalex_key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/farley/${AWS::StackName}/github_token

  JobsLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  DecoderFunction: # apart, because FFmpeg wouldn't fit into the jobs' bundle
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Turns M4A, WebM and MP4 into sound that Cohere takes
      CodeUri: deploy
      Handler: handlers.decoder.handler
      Timeout: 55
      Role: !GetAtt DecoderRole.Arn
      LoggingConfig: {LogGroup: !Ref DecoderLogs}

  DecoderRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt DecoderLogs.Arn
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject"]
                Resource: !Sub ${Bucket.Arn}/decoder/*

  DecoderLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  SchedulesFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      Description: Queues each brain's scheduled work
      CodeUri: deploy
      Handler: handlers.schedules.handler
      Timeout: 60
      MemorySize: 512
      Role: !GetAtt SchedulesRole.Arn
      LoggingConfig: {LogGroup: !Ref SchedulesLogs}
      Events:
        Tick:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-tick
            ScheduleExpression: cron(0/5 * * * ? *)
            ScheduleExpressionTimezone: !Ref Timezone
            Input: '{"work": "tick"}'
        Enrich:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-hourly
            ScheduleExpression: cron(15 * * * ? *)
            ScheduleExpressionTimezone: !Ref Timezone
            Input: '{"work": "enrich"}'
        Night:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-night
            ScheduleExpression: cron(30 4 * * ? *) # later than any change of the clocks, which would skip it
            ScheduleExpressionTimezone: !Ref Timezone
            Input: '{"work": "night"}'

  SchedulesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Farley's schedules haven't run for an hour. Enable them in EventBridge Scheduler.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref SchedulesFunction}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching # silence is the fault, and the bot can't report it
      AlarmActions: [!Ref Alarms]

  SchedulesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: farley
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt SchedulesLogs.Arn
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [directory]}}
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt Jobs.Arn

  SchedulesLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

Outputs:
  PublicUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  Table:
    Value: !Ref Table
  Bucket:
    Value: !Ref Bucket
  SignalsQueue:
    Value: !Ref Signals
  JobsQueue:
    Value: !Ref Jobs
